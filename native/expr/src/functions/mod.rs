//! The table of functions. Java's `Functions` translates Flink's calls into them.
//!
//! Each entry names the code that binds a call: it checks the types of the arguments, prepares what
//! it can from the literals, and returns the [`Body`] that computes a batch. That code lies in the
//! file of the function's family.
//!
//! A function gives what Flink's generated code gives, or it *defers* the row to that code. It does
//! so where Flink would throw, and for values whose result it does not know for sure.

mod arithmetic;
mod call;
mod cast;
mod choice;
mod collection;
mod compare;
mod constant;
mod decimal;
mod json;
mod letter_case;
mod logic;
mod number;
mod number_text;
mod pattern;
mod rows;
mod search;
mod text;
mod time;
mod time_text;
mod url;
mod zone;

use std::cmp::Ordering;

use serde::Deserialize;

use self::arithmetic::Operator;
pub(crate) use self::call::{Argument, Arguments, Body, Signature, Values};
pub(crate) use self::choice::choose;
pub use self::compare::Comparison;
pub(crate) use self::json::share_documents;
pub use self::letter_case::fold_case;
pub(crate) use self::rows::{GROWTH, SLACK};

macro_rules! functions {
    ($($(#[$doc:meta])* $name:ident => $bind:expr,)*) => {
        /// A function gives null if an argument is null, unless its entry says otherwise.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub enum Function {
            $($(#[$doc])* $name,)*
        }

        impl Function {
            /// `None` if the arguments or the result do not suit the function.
            pub(crate) fn bind(self, call: &Signature<'_>) -> Option<Body> {
                let bind: fn(&Signature<'_>) -> Option<Body> = match self {
                    $(Self::$name => $bind,)*
                };
                bind(call)
            }
        }
    };
}

functions! {
    /// Takes any number of conditions. It is false if one is false, and true without any.
    And => |call| logic::junction(call, false),
    /// Takes any number of conditions. It is true if one is true, and false without any.
    Or => |call| logic::junction(call, true),
    Not => logic::not,
    /// It is never null.
    IsNull => logic::is_null,
    /// Gives its argument, and defers the rows in which that is null.
    NotNull => logic::not_null,

    /// The six comparisons take a value, and then a literal or a value of the same type.
    Equal => |call| compare::bind(call, Comparison::Equal),
    NotEqual => |call| compare::bind(call, Comparison::NotEqual),
    Less => |call| compare::bind(call, Comparison::Less),
    LessOrEqual => |call| compare::bind(call, Comparison::LessOrEqual),
    Greater => |call| compare::bind(call, Comparison::Greater),
    GreaterOrEqual => |call| compare::bind(call, Comparison::GreaterOrEqual),
    /// Takes a value, and then any number of literals.
    In => compare::is_in,

    /// The three searches take text or bytes, and then a literal.
    StartsWith => search::starts_with,
    EndsWith => search::ends_with,
    Contains => search::contains,
    /// Takes text, and then a literal in which `%` stands for any bytes. It has no other wildcard.
    Like => search::like,
    /// Takes text, and then a literal in which `%` stands for any characters and `_` for one. A
    /// backslash makes the next character stand for itself.
    SqlLike => search::sql_like,

    /// Takes text, a pattern, and a literal with the escape character, if there is one.
    FlinkLike => search::flink_like,
    /// The three take text, a literal regular expression, the literal code point from which on
    /// a text is deferred, and whether the expression looks for the end of the text.
    Regexp => pattern::is_found,
    /// Gives the expression's only group, or the whole match if it has none.
    RegexpExtract => pattern::extract,
    /// Also takes the replacement, in which no character is special.
    RegexpReplace => pattern::replace,

    /// Both take text, and a literal with each character that changes and what it becomes.
    Upper => |call| letter_case::change(call, true),
    Lower => |call| letter_case::change(call, false),
    /// These three go by Rust's own Unicode tables, for readers without a JVM.
    UnicodeUpper => |_| letter_case::by_unicode(str::to_uppercase),
    UnicodeLower => |_| letter_case::by_unicode(str::to_lowercase),
    /// Applies [`fold_case`] to each character.
    FoldCase => |_| letter_case::by_unicode(|it| it.chars().map(fold_case).collect()),
    Length => text::length,
    /// Takes text, a start and a length.
    Substring => text::substring,
    Left => |_| text::end(true),
    Right => |_| text::end(false),
    /// Takes text, the characters to remove, and two literals: whether at its start and at its end.
    Trim => text::trim,
    /// Both take text, a length and the padding.
    PadLeft => |_| text::pad(true),
    PadRight => |_| text::pad(false),
    /// Takes text, the literal length to cut it to, and whether to pad it with spaces.
    Fit => text::fit,
    Concat => |call| text::concat(call, false),
    /// Takes a separator, and texts that may be null.
    ConcatWs => |call| text::concat(call, true),
    Replace => text::replace,
    SplitIndex => text::split_index,
    /// Both take text, the text to find, where to start, and which match to give.
    Position => |call| text::position(call, false),
    Instr => |call| text::position(call, true),
    /// Takes text, and the literal name of a hash function.
    Digest => text::digest,
    /// Gives its text, and defers one that could sort otherwise in UTF-16 than in UTF-8.
    OrderedAlike => text::ordered_alike,
    /// Takes a URL, and the literal name of a part.
    UrlPart => url::part,
    /// Takes a URL, and a literal key of its query.
    UrlParameter => url::parameter,
    /// Takes a document and literal paths. It gives a row with what it has found for each.
    JsonDocument => json::document,
    /// Takes what was found, and whether a fraction keeps the digits that it was written with.
    JsonScalar => json::scalar,

    /// The four take two floats, two integers, which wrap around, or two decimals. A decimal is
    /// rounded half up, and is null if it does not fit.
    Add => |call| arithmetic::calculate(call, Operator::Add),
    Subtract => |call| arithmetic::calculate(call, Operator::Subtract),
    Multiply => |call| arithmetic::calculate(call, Operator::Multiply),
    Divide => |call| arithmetic::calculate(call, Operator::Divide),
    /// Takes an integer, and a divisor that may be a literal. The result has the sign of the integer.
    Mod => arithmetic::remainder,
    Negate => number::negate,
    Abs => number::abs,
    Floor => number::floor,
    Ceil => number::ceil,
    /// Takes a number, and the literal count of places.
    Round => number::round,
    /// Makes a number of a number or a boolean, or a date, time or timestamp of a date or timestamp.
    Cast => cast::cast,
    /// The same for a float, for which Flink throws if it is not finite.
    ToDecimal => cast::cast,
    ToText => cast::to_text,
    /// Takes text, and a literal that says whether an invalid one gives null.
    FromText => cast::from_text,

    /// Takes a date, time or timestamp, and the literal name of a unit.
    Extract => time::extract,
    /// Takes the same, and for an instant a literal zone.
    FloorTime => time::floor,
    /// Both take a date or a timestamp, and a count.
    AddMillis => time::add_millis,
    AddMonths => time::add_months,
    /// Both take the end, and then the start.
    MillisBetween => time::millis_between,
    MonthsBetween => time::months_between,
    /// Takes an instant and a literal zone.
    ToLocal => zone::to_local,
    /// Takes a timestamp, a literal zone, and whether to defer times that the clocks skip or repeat.
    ToInstant => zone::to_instant,
    /// Takes a timestamp, and the literal pieces of a pattern.
    FormatTime => time_text::format,
    /// Takes text, whether Flink parses it with `SimpleDateFormat`, and the pieces of a pattern.
    ParseTime => time_text::parse,
    /// Gives its timestamp, and defers one for which `SimpleDateFormat` has another calendar. That
    /// is each one if the literal that follows is empty.
    Gregorian => time::gregorian,
    /// Takes a timestamp, and a literal number of milliseconds to add.
    Shift => arithmetic::shift,
    /// Takes a count of time units since 1970, and the literal milliseconds of a unit. It gives
    /// null outside the years 0 to 9999.
    FromEpoch => arithmetic::from_epoch,


    /// Gives a literal its type. Without an argument it is null.
    Constant => constant::bind,
    /// Takes pairs of a condition and a value, and then the value for the other rows.
    Case => choice::case,
    /// Gives the first argument that is not null.
    Coalesce => choice::coalesce,
    /// Takes a condition and then the fields. The row is null unless the condition is true.
    Row => choice::row,
    Greatest => |call| choice::extreme(call, Ordering::Greater),
    Least => |call| choice::extreme(call, Ordering::Less),
    Cardinality => collection::cardinality,
    /// Takes an array, and a position that counts from 1.
    Element => collection::element,
    /// Takes a map and a key.
    MapValue => collection::map_value,
    /// Takes a row, and the literal position of a field.
    Field => collection::field,
}

impl Function {
    pub(crate) fn as_comparison(self) -> Option<Comparison> {
        use Comparison::*;
        [Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual]
            .into_iter()
            .find(|it| self == Self::from(*it))
    }
}

impl From<Comparison> for Function {
    fn from(comparison: Comparison) -> Self {
        match comparison {
            Comparison::Equal => Self::Equal,
            Comparison::NotEqual => Self::NotEqual,
            Comparison::Less => Self::Less,
            Comparison::LessOrEqual => Self::LessOrEqual,
            Comparison::Greater => Self::Greater,
            Comparison::GreaterOrEqual => Self::GreaterOrEqual,
        }
    }
}
