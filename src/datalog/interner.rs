//! Gives each distinct value a dense `u32`, so that rows are small and equality is one comparison.
//!
//! Ids carry no order of their own. A set's members are interned before the set, so their ids are smaller.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::LazyLock;

use hashbrown::{DefaultHashBuilder, HashTable};

use super::program::Type;
use super::value::{Scalar, Value};

/// An interned value. It is a plain integer so that rows can be sorted and copied as slices of numbers.
pub(crate) type Id = u32;

/// Integers below this are looked up in an array, not hashed.
const SMALL_INTS: i64 = 1 << 22;

/// All interners hash alike, so that one can take another's values without hashing them again.
static HASHER: LazyLock<DefaultHashBuilder> = LazyLock::new(DefaultHashBuilder::default);

/// An interned value, borrowed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Datum<'a> {
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(&'a str),
    /// The members, in ascending order of id.
    Set(&'a [Id]),
}

impl<'a> From<Scalar<'a>> for Datum<'a> {
    fn from(scalar: Scalar<'a>) -> Self {
        match scalar {
            Scalar::Bool(flag) => Datum::Bool(flag),
            Scalar::Int(int) => Datum::Int(int),
            Scalar::Float(float) => Datum::Float(float),
            Scalar::Text(text) => Datum::Text(text),
        }
    }
}

impl Datum<'_> {
    pub fn kind(self) -> Type {
        match self {
            Datum::Bool(_) => Type::Bool,
            Datum::Int(_) => Type::Int,
            Datum::Float(_) => Type::Float,
            Datum::Text(_) => Type::Text,
            Datum::Set(_) => Type::Set,
        }
    }

    fn half_hash(self) -> u32 {
        (HASHER.hash_one(self) >> 32) as u32
    }
}

impl Hash for Datum<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match *self {
            Datum::Bool(flag) => flag.hash(state),
            Datum::Int(int) => int.hash(state),
            Datum::Float(float) => float.to_bits().hash(state),
            Datum::Text(text) => state.write(text.as_bytes()),
            Datum::Set(members) => members.hash(state),
        }
    }
}

#[derive(Clone, Copy)]
enum Entry {
    Bool(bool),
    Int(i64),
    Float(f64),
    Text { start: usize, len: u32 },
    Set { start: usize, len: u32, depth: u16 },
}

/// The values themselves, with all text in one buffer and all set members in another.
#[derive(Clone, Default)]
struct Arena {
    entries: Vec<Entry>,
    /// Apart from the entries, so that checking a column of many values stays in cache.
    kinds: Vec<Type>,
    text: String,
    members: Vec<Id>,
}

impl Arena {
    #[inline]
    fn get(&self, id: Id) -> Datum<'_> {
        match self.entries[id as usize] {
            Entry::Bool(flag) => Datum::Bool(flag),
            Entry::Int(int) => Datum::Int(int),
            Entry::Float(float) => Datum::Float(float),
            Entry::Text { start, len } => Datum::Text(&self.text[start..start + len as usize]),
            Entry::Set { start, len, .. } => Datum::Set(&self.members[start..start + len as usize]),
        }
    }

    #[inline]
    fn holds(&self, id: Id, datum: Datum<'_>) -> bool {
        match (self.entries[id as usize], datum) {
            // Bytes need no check that they start and end a character.
            (Entry::Text { start, len }, Datum::Text(text)) => {
                self.text.as_bytes()[start..start + len as usize] == *text.as_bytes()
            }
            _ => self.get(id) == datum,
        }
    }

    fn depth(&self, id: Id) -> u16 {
        match self.entries[id as usize] {
            Entry::Set { depth, .. } => depth,
            _ => 0,
        }
    }

    fn push(&mut self, datum: Datum<'_>) -> Id {
        let entry = match datum {
            Datum::Bool(flag) => Entry::Bool(flag),
            Datum::Int(int) => Entry::Int(int),
            Datum::Float(float) => Entry::Float(float),
            Datum::Text(text) => {
                self.text.push_str(text);
                Entry::Text { start: self.text.len() - text.len(), len: text.len() as u32 }
            }
            Datum::Set(members) => {
                self.members.extend_from_slice(members);
                let depth = members.iter().map(|&member| self.depth(member)).max().unwrap_or(0).saturating_add(1);
                Entry::Set { start: self.members.len() - members.len(), len: members.len() as u32, depth }
            }
        };
        self.entries.push(entry);
        self.kinds.push(datum.kind());
        self.entries.len() as Id - 1
    }
}

/// A whole hash from the half that the table keeps.
fn widen(half: u32) -> u64 {
    u64::from(half) << 32 | u64::from(half)
}

/// The two-way table between values and ids.
#[derive(Default)]
pub(crate) struct Interner {
    arena: Arena,
    /// Each id with the upper half of its hash, so that growing the table does not read the values again.
    ids: HashTable<(Id, u32)>,
    /// One more than the id of each, or zero. The pages of a zeroed array cost nothing until they are used.
    small_ints: Vec<Id>,
    /// Whether small integers are hashed like other values.
    is_sparse: bool,
}

impl Interner {
    /// For a few of many values. It has no array of integers, which they would leave nearly empty.
    pub fn sparse() -> Self {
        Self { is_sparse: true, ..Self::default() }
    }

    /// One more than the largest id.
    pub fn len(&self) -> usize {
        self.arena.entries.len()
    }

    /// A copy that is good only for reading values by their ids.
    pub fn frozen(&self) -> Self {
        Self { arena: self.arena.clone(), ..Self::default() }
    }

    pub fn bytes(&self) -> usize {
        let Arena { entries, kinds, text, members } = &self.arena;
        size_of_val(&entries[..]) + kinds.len() + text.len() + size_of_val(&members[..]) + self.ids.allocation_size()
    }

    /// Forgets every value from `len` on, and gives their memory back. Nothing may hold one of their ids.
    pub fn truncate(&mut self, len: usize) {
        let Arena { entries, kinds, text, members } = &mut self.arena;
        kinds.truncate(len);
        for entry in entries.drain(len..).rev() {
            match entry {
                Entry::Int(int @ 0..SMALL_INTS) if !self.is_sparse => self.small_ints[int as usize] = 0,
                Entry::Text { start, .. } => text.truncate(start),
                Entry::Set { start, .. } => members.truncate(start),
                _ => {}
            }
        }
        entries.shrink_to_fit();
        text.shrink_to_fit();
        members.shrink_to_fit();
        self.ids.retain(|&mut (id, _)| (id as usize) < len);
        self.ids.shrink_to_fit(|&(_, half)| widen(half));
    }

    #[inline]
    pub fn get(&self, id: Id) -> Datum<'_> {
        self.arena.get(id)
    }

    #[inline]
    pub fn kind(&self, id: Id) -> Type {
        self.arena.kinds[id as usize]
    }

    /// How many sets lie within each other in this value.
    pub fn depth(&self, id: Id) -> u16 {
        self.arena.depth(id)
    }

    #[inline]
    pub fn intern(&mut self, datum: Datum<'_>) -> Id {
        match datum {
            Datum::Int(int @ 0..SMALL_INTS) if !self.is_sparse => self.intern_small(int as usize),
            // Adding zero turns -0.0 into 0.0, which it equals.
            Datum::Float(float) => self.intern_hashed(Datum::Float(float + 0.0), None),
            _ => self.intern_hashed(datum, None),
        }
    }

    fn intern_small(&mut self, int: usize) -> Id {
        if int >= self.small_ints.len() {
            let mut grown = vec![0; (int + 1).next_power_of_two()];
            grown[..self.small_ints.len()].copy_from_slice(&self.small_ints);
            self.small_ints = grown;
        }
        if self.small_ints[int] == 0 {
            self.small_ints[int] = self.arena.push(Datum::Int(int as i64)) + 1;
        }
        self.small_ints[int] - 1
    }

    /// The id of a text, if it has one.
    pub fn find_text(&self, text: &str) -> Option<Id> {
        let datum = Datum::Text(text);
        self.ids.find(widen(datum.half_hash()), |&(id, _)| self.arena.holds(id, datum)).map(|&(id, _)| id)
    }

    fn intern_hashed(&mut self, datum: Datum<'_>, half: Option<u32>) -> Id {
        let half = half.unwrap_or_else(|| datum.half_hash());
        let same = |&(id, other): &(Id, u32)| other == half && self.arena.holds(id, datum);
        let entry = self.ids.entry(widen(half), same, |&(_, half)| widen(half));
        entry.or_insert_with(|| (self.arena.push(datum), half)).get().0
    }

    /// Interns the set of `members`, which may come in any order and repeat.
    pub fn intern_set(&mut self, mut members: Vec<Id>) -> Id {
        members.sort_unstable();
        members.dedup();
        self.intern(Datum::Set(&members))
    }

    /// Makes room for all the values of `others`.
    pub fn reserve<'a>(&mut self, others: impl Iterator<Item = &'a Interner> + Clone) {
        let total = |size: fn(&Interner) -> usize| others.clone().map(size).sum();
        self.arena.entries.reserve(total(Interner::len));
        self.arena.text.reserve(total(|other| other.arena.text.len()));
        self.ids.reserve(total(|other| other.ids.len()), |&(_, half)| widen(half));
    }

    /// Interns every value of `other`, and returns the id here for each id there.
    pub fn absorb(&mut self, other: &Interner) -> Vec<Id> {
        let (mut ids, mut halves) = (Vec::<Id>::with_capacity(other.len()), vec![None; other.len()]);
        other.ids.iter().for_each(|&(id, half)| halves[id as usize] = Some(half));
        for id in 0..other.len() as Id {
            ids.push(match other.get(id) {
                Datum::Set(members) => self.intern_set(members.iter().map(|&m| ids[m as usize]).collect()),
                datum @ Datum::Text(_) => self.intern_hashed(datum, halves[id as usize]),
                datum => self.intern(datum),
            });
        }
        ids
    }

    /// A value with its kind, for a message: "the text `4 GB`".
    pub fn describe(&self, datum: Datum<'_>) -> String {
        self.value_of(datum).describe()
    }

    pub fn value(&self, id: Id) -> Value {
        self.value_of(self.get(id))
    }

    pub fn value_of(&self, datum: Datum<'_>) -> Value {
        match datum {
            Datum::Bool(flag) => Value::Bool(flag),
            Datum::Int(int) => Value::Int(int),
            Datum::Float(float) => Value::Float(float),
            Datum::Text(text) => Value::Text(text.to_owned()),
            Datum::Set(members) => Value::Set(members.iter().map(|&member| self.value(member)).collect()),
        }
    }
}
