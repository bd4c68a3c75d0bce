//! Random policies and requests, as numbers and as files, and the paper's Algorithm 1 written directly on the numbers.

use fastrand::Rng;
use serde_json::{Map, Value, json};

pub struct Case {
    pub contexts: usize,
    /// For each policy and each of its rules, the contexts listed.
    pub policies: Vec<Vec<Vec<usize>>>,
    /// For each subrequest, its conditions: a policy and a rule.
    pub requests: Vec<Vec<(usize, usize)>>,
}

impl Case {
    /// Policy `p` has `rules[p]` rules, and lists each context under one of them or now and then two. A subrequest has
    /// at least `least` conditions.
    pub fn new(random: &mut Rng, (requests, contexts): (usize, usize), rules: &[usize], least: usize) -> Self {
        let mut policies: Vec<_> = rules.iter().map(|&count| vec![Vec::new(); count]).collect();
        for (policy, context) in (0..rules.len()).flat_map(|policy| (0..contexts).map(move |at| (policy, at))) {
            let count = 1 + usize::from(random.u8(..4) == 0);
            random
                .choose_multiple(0..rules[policy], count)
                .into_iter()
                .for_each(|at| policies[policy][at].push(context));
        }
        let request = |_| {
            let count = random.usize(least..=rules.len());
            let mut chosen = random.choose_multiple(0..rules.len(), count);
            chosen.sort_unstable();
            chosen.into_iter().map(|policy| (policy, random.usize(..rules[policy]))).collect()
        };
        Self { contexts, policies, requests: (0..requests).map(request).collect() }
    }

    /// Algorithm 1: counts how many conditions list each context, and keeps those that all of them list.
    pub fn match_and_select(&self, conditions: &[(usize, usize)]) -> Vec<usize> {
        let mut counts = vec![0_u32; self.contexts];
        conditions.iter().flat_map(|&(policy, rule)| &self.policies[policy][rule]).for_each(|&at| counts[at] += 1);
        (0..self.contexts).filter(|&context| counts[context] as usize == conditions.len()).collect()
    }

    pub fn policy_file(&self, selection: &str, strategy: &str) -> String {
        let rule = |(at, contexts): (usize, &Vec<usize>)| {
            (format!("rule{at}"), contexts.iter().map(|context| format!("c{context}")).collect::<Value>())
        };
        let policy = |(at, rules): (usize, &Vec<Vec<usize>>)| json!({ "policyName": format!("p{at}"), "rules": rules.iter().enumerate().map(rule).collect::<Map<_, _>>() });
        let group: Value = self.policies.iter().enumerate().map(policy).collect();
        format!("{:#}", json!({ "policyGroup": group, "selectAlgorithm": selection, "evaluateStrategy": strategy }))
    }

    /// The subrequest `rN` is for the group `gN`.
    pub fn request_file(&self) -> String {
        let subrequest = |(at, conditions): (usize, &Vec<(usize, usize)>)| {
            let conditions =
                conditions.iter().map(|(policy, rule)| (format!("p{policy}"), json!(format!("rule{rule}"))));
            json!({
                "name": format!("r{at}"),
                "deployConditions": conditions.collect::<Map<_, _>>(),
                "resourceRequirement": { "topologyGroup": format!("g{at}") },
            })
        };
        format!("{:#}", self.requests.iter().enumerate().map(subrequest).collect::<Value>())
    }
}

/// Each pool `poolN` has contexts, CPUs and GB of memory.
pub fn pools_file(pools: &[(Vec<usize>, [u64; 2])]) -> String {
    let pool = |(at, (contexts, [cpus, memory])): (usize, &(Vec<usize>, [u64; 2]))| {
        let contexts: Value = contexts.iter().map(|context| format!("c{context}")).collect();
        json!({
            "name": format!("pool{at}"), "provider": "any", "contexts": contexts,
            "cpus": cpus, "memory": format!("{memory} GB"), "disk": "unlimited",
        })
    };
    format!("{:#}", json!({ "cloudPools": pools.iter().enumerate().map(pool).collect::<Value>() }))
}

/// Each machine `mN` needs CPUs and GB of memory, and hosts the node `sN`. Each group `gN` lists its members.
pub fn template(machines: &[[u64; 2]], groups: &[Vec<String>]) -> String {
    let mut text =
        "tosca_definitions_version: tosca_simple_yaml_1_3\ntopology_template:\n  node_templates:\n".to_owned();
    for (at, [cpus, memory]) in machines.iter().enumerate() {
        let host = format!("{{properties: {{num_cpus: {cpus}, mem_size: {} MB}}}}", memory * 1000);
        text += &format!("    m{at}: {{type: Compute, capabilities: {{host: {host}}}}}\n");
        text += &format!("    s{at}: {{type: SoftwareComponent, requirements: [host: m{at}]}}\n");
    }
    text += "  groups:\n";
    for (at, members) in groups.iter().enumerate() {
        text += &format!("    g{at}: {{type: tosca.groups.Root, members: [{}]}}\n", members.join(", "));
    }
    text
}
