//! Analyses of the rules, which the general tier makes before it emits code.

mod legality;
mod properties;
mod rule_index;
mod sizes;
mod structural_key;
mod templates;

pub use legality::{assigned_variable, irrelevant_to_legality};
pub use ludex_ir::{conjuncts, enumerated_type, fits};
pub use properties::{
    corner_range, is_inhabited, is_pointer_free, is_same_place, is_speculable, lies_in_state, mentions, result_range,
    without_widening,
};
pub use rule_index::RuleIndex;
pub use sizes::{INLINE_LIMIT, SizeEstimator};
pub use templates::{RuleTemplate, RuleTemplates};
