//! TOSCA's scalars with units, and its versions, as functions by which rules can compare them.

use crate::datalog::{Engine, Value};

/// A unit is `factor` × 10^`exponent` of its dimension's base unit.
struct Unit {
    symbol: &'static str,
    factor: i128,
    exponent: i32,
}

struct Dimension {
    type_name: &'static str,
    function: &'static str,
    test: &'static str,
    example: &'static str,
    units: &'static [Unit],
}

const fn unit(symbol: &'static str, factor: i128, exponent: i32) -> Unit {
    Unit { symbol, factor, exponent }
}

#[rustfmt::skip]
const DIMENSIONS: &[Dimension] = &[
    Dimension { type_name: "scalar-unit.size", function: "bytes", test: "is_size",
        example: "a size such as `4 GB`", units: &[
        unit("B", 1, 0), unit("kB", 1, 3), unit("MB", 1, 6), unit("GB", 1, 9), unit("TB", 1, 12),
        unit("KiB", 1 << 10, 0), unit("MiB", 1 << 20, 0), unit("GiB", 1 << 30, 0), unit("TiB", 1 << 40, 0),
    ] },
    Dimension { type_name: "scalar-unit.time", function: "seconds", test: "is_duration",
        example: "a duration such as `30 s`", units: &[
        unit("d", 86_400, 0), unit("h", 3_600, 0), unit("m", 60, 0), unit("s", 1, 0),
        unit("ms", 1, -3), unit("us", 1, -6), unit("ns", 1, -9),
    ] },
    Dimension { type_name: "scalar-unit.frequency", function: "hertz", test: "is_frequency",
        example: "a frequency such as `2.4 GHz`", units: &[
        unit("Hz", 1, 0), unit("kHz", 1, 3), unit("MHz", 1, 6), unit("GHz", 1, 9),
    ] },
    Dimension { type_name: "scalar-unit.bitrate", function: "bits_per_second", test: "is_bitrate",
        example: "a bitrate such as `10 Mbps`", units: &[
        unit("bps", 1, 0), unit("Kbps", 1, 3), unit("Mbps", 1, 6), unit("Gbps", 1, 9), unit("Tbps", 1, 12),
        unit("Kibps", 1 << 10, 0), unit("Mibps", 1 << 20, 0), unit("Gibps", 1 << 30, 0), unit("Tibps", 1 << 40, 0),
        unit("Bps", 8, 0), unit("KBps", 8, 3), unit("MBps", 8, 6), unit("GBps", 8, 9), unit("TBps", 8, 12),
        unit("KiBps", 8 << 10, 0), unit("MiBps", 8 << 20, 0), unit("GiBps", 8 << 30, 0), unit("TiBps", 8 << 40, 0),
    ] },
];

impl Dimension {
    /// Case matters only where it tells two units apart, as in `Mbps` and `MBps`.
    fn unit(&self, symbol: &str) -> Option<&Unit> {
        let mut alike = self.units.iter().filter(|unit| unit.symbol.eq_ignore_ascii_case(symbol));
        let tail = |symbol: &str| symbol.as_bytes()[symbol.len().saturating_sub(3)];
        match (alike.next()?, alike.next()) {
            (first, Some(second)) if tail(first.symbol) != tail(symbol) => Some(second),
            (first, _) => Some(first),
        }
    }

    /// The amount in base units. It is scaled in decimal, so that `0.1 GB` and `100 MB` are the same integer.
    fn amount(&self, value: &Value) -> Option<Value> {
        let text = value.as_text()?.trim();
        let number = text.trim_end_matches(|character: char| character.is_ascii_alphabetic());
        let unit = self.unit(&text[number.len()..])?;
        let (digits, exponent) = number.trim_end().split_once(['e', 'E']).unwrap_or((number.trim_end(), "0"));
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        let mantissa = format!("{whole}{fraction}").parse::<i128>().ok()?.checked_mul(unit.factor)?;
        let exponent = i32::from(exponent.parse::<i16>().ok()?) + unit.exponent - i32::try_from(fraction.len()).ok()?;
        let exact = 10_i128.checked_pow(exponent.unsigned_abs()).and_then(|scale| match exponent {
            0.. => mantissa.checked_mul(scale),
            _ => (mantissa % scale == 0).then_some(mantissa / scale),
        });
        match exact.and_then(|exact| i64::try_from(exact).ok()) {
            Some(int) => Some(Value::Int(int)),
            None => {
                format!("{mantissa}e{exponent}").parse().ok().filter(|float: &f64| float.is_finite()).map(Value::Float)
            }
        }
    }
}

fn dimension(type_name: &str) -> Option<&'static Dimension> {
    DIMENSIONS.iter().find(|dimension| dimension.type_name == type_name)
}

/// The amount in base units, if `text` is a value of the `scalar-unit` type of that name.
pub(crate) fn amount_of(type_name: &str, text: &str) -> Option<f64> {
    match dimension(type_name)?.amount(&text.into())? {
        Value::Int(int) => Some(int as f64),
        Value::Float(float) => Some(float),
        _ => None,
    }
}

/// What a value of the `scalar-unit` type of that name looks like.
pub(super) fn example_of(type_name: &str) -> Option<&'static str> {
    Some(dimension(type_name)?.example)
}

/// A text that sorts as versions do: `major.minor.fix.qualifier-build`, part by part, where a version with a qualifier
/// comes before the same one without.
pub(super) fn version_key(value: &Value) -> Option<Value> {
    let text = value.to_string();
    let number = |part: &str| part.parse::<u64>().ok().filter(|_| !part.starts_with('+')).map(|n| format!("{n:020}"));
    let mut parts = text.trim().splitn(4, '.');
    let numbers: Vec<String> = (0..3).map(|_| number(parts.next().unwrap_or("0"))).collect::<Option<_>>()?;
    let rest = match parts.next() {
        None => "~".to_owned(),
        Some("") => return None,
        Some(rest) => match rest.rsplit_once('-').and_then(|(qualifier, build)| Some((qualifier, number(build)?))) {
            Some((qualifier, build)) => format!("-{qualifier} {build}"),
            None => format!("-{rest} {}", number("0")?),
        },
    };
    Some(Value::Text(numbers.join(".") + &rest))
}

/// Gives `engine` a function and a test for each kind of quantity.
pub(crate) fn define_quantities(engine: &mut Engine) {
    for dimension in DIMENSIONS {
        define(engine, dimension.function, dimension.test, dimension.example, |value| dimension.amount(value));
    }
    define(engine, "version", "is_version", "a version such as `1.10.2`", version_key);
}

fn define(
    engine: &mut Engine,
    function: &'static str,
    test: &str,
    example: &'static str,
    convert: impl Fn(&Value) -> Option<Value> + Copy + Send + Sync + 'static,
) {
    engine.define_test(test, 1, move |args| convert(&args[0]).is_some());
    engine.define_function(function, 1, move |args| {
        convert(&args[0]).ok_or_else(|| format!("`{function}` needs {example}, but got `{}`", args[0]))
    });
}

#[cfg(test)]
mod tests {
    use super::define_quantities;
    use crate::datalog::Engine;

    fn engine() -> Engine {
        let mut engine = Engine::default();
        define_quantities(&mut engine);
        engine
    }

    #[test]
    fn quantities_compare_across_units() {
        for condition in [
            r#"bytes("4 GB") > bytes("512 MiB")"#,
            r#"bytes("2GiB") = 2147483648"#,
            r#"bytes("0.1 gb") = bytes("100 MB")"#,
            r#"bytes("1e3 B") = bytes("1 kB")"#,
            r#"seconds("2 h") = seconds("120 m")"#,
            r#"seconds("1500 ms") = 1.5"#,
            r#"hertz("2.4 GHz") = 2400000000"#,
            r#"bits_per_second("1 KBps") = bits_per_second("8 kbps")"#,
            r#"not is_size("4"), not is_size(4), not is_size("GB"), not is_size("4 Hz"), not is_bitrate("4")"#,
        ] {
            assert_eq!(engine().query(condition).unwrap().len(), 1, "{condition}");
        }
    }

    #[test]
    fn versions_compare_part_by_part() {
        let ascending =
            ["1.9", r#""1.10""#, r#""2.0.0.beta""#, r#""2.0.0.beta-2""#, r#""2.0.0.beta-10""#, "2", r#""2.0.1""#];
        for pair in ascending.windows(2) {
            let condition = format!("version({}) < version({})", pair[0], pair[1]);
            assert_eq!(engine().query(&condition).unwrap().len(), 1, "{condition}");
        }
        assert_eq!(engine().query(r#"version("6.1") = version("6.1.0"), not is_version(latest)"#).unwrap().len(), 1);
    }

    #[test]
    fn a_value_without_the_right_unit_is_an_error() {
        let error = engine().query(r#"X = bytes("4 GHz")"#).unwrap_err();
        assert_eq!(error.iter().next().unwrap().message(), "`bytes` needs a size such as `4 GB`, but got `4 GHz`");
    }
}
