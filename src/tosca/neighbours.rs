//! The dialects that extend a version of the Simple Profile, and the types that they bring with them.

use crate::source::SourceFile;

const NFV_DRAFT_3: &str = include_str!("libraries/nfv-draft-3.yaml");
const NFV_DRAFT_4: &str = include_str!("libraries/nfv-draft-4.yaml");
const NFV_FORWARDING: &str = include_str!("libraries/nfv-forwarding.yaml");

/// The version of the Simple Profile that the dialect `name` extends.
pub(super) fn extended_version(name: &str) -> Option<&'static str> {
    match name {
        "tosca_simple_profile_for_nfv_1_0_0" | "tosca_simple_profile_for_mec_1_0_0" => Some("tosca_simple_yaml_1_0"),
        "tosca_simple_profile_for_nfv_1_0" => Some("tosca_simple_yaml_1_2"),
        "tosca_simple_unfurl_1_0_0" => Some("tosca_simple_yaml_1_3"),
        _ => is_alien(name).then_some("tosca_simple_yaml_1_0"),
    }
}

pub(super) fn is_alien(name: &str) -> bool {
    name.strip_prefix("alien_dsl_").is_some_and(|version| version.split('_').all(|part| part.parse::<u8>().is_ok()))
}

/// The types that a file of the dialect `name` has without importing them, beside the normative ones.
pub(super) fn library(name: &str) -> Option<SourceFile> {
    // The two drafts of the NFV profile share few types, and are told apart by how they spell their version.
    Some(match name.strip_prefix("tosca_simple_profile_for_")? {
        "nfv_1_0_0" => SourceFile::new("<nfv-draft-3>", [NFV_DRAFT_3, NFV_FORWARDING].concat()),
        "nfv_1_0" => SourceFile::new("<nfv-draft-4>", NFV_DRAFT_4),
        "mec_1_0_0" => SourceFile::new("<mec>", NFV_DRAFT_3.replace(".nfv.VNF", ".mec.MEA").replace(".nfv.", ".mec.")),
        _ => return None,
    })
}

/// What Alien4Cloud's `tosca-normative-types` has beyond the built-in types.
pub(super) fn alien_types() -> SourceFile {
    SourceFile::new("<alien4cloud>", include_str!("libraries/alien4cloud.yaml"))
}
