//! Expressions over the columns of a row, and the plan that says what a scan does with its rows.
//! Flink's filters, the lakes' predicates and the filters of `fluss-scan` all become an [`Expr`], and
//! all pruning is derived from it.
//!
//! This crate is internal to fluss-flink-native, and its API may change in any release.

mod aggregate;
mod evaluator;
mod expr;
mod functions;
mod implied;
mod literal;
mod plan;

pub use aggregate::{Aggregate, Aggregator};
pub use evaluator::{Evaluator, Run};
pub use expr::Expr;
pub use functions::{Comparison, Function, fold_case};
pub use implied::Dialect;
pub use literal::Literal;
pub use plan::{ColumnParts, EarlyFilter, Exactness, Filter, FilterState, PlanEvaluator, ScanPlan};
