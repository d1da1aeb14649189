//! The form in which splits are stored.
//!
//! Users keep these, so no type here may change: not a name, and not the order of its fields. They
//! repeat the reader's types for that reason, which leaves those free to change. A new variant needs
//! a new version, which only the splits that use it get.

mod filter;
mod part;
mod term;

use serde::{Deserialize, Serialize};

pub(crate) use self::filter::Predicate;
use self::part::Part;

/// Defines a stored struct whose fields the reader's type still has, and converts between them.
macro_rules! stored_as {
    ($theirs:ty => struct $name:ident { $($field:ident: $type:ty,)* }) => {
        #[derive(Clone, Debug, Serialize, Deserialize)]
        pub(crate) struct $name {
            $($field: $type,)*
        }

        impl From<$theirs> for $name {
            fn from(it: $theirs) -> Self {
                Self { $($field: it.$field,)* }
            }
        }

        impl From<$name> for $theirs {
            fn from(it: $name) -> Self {
                Self { $($field: it.$field,)* }
            }
        }
    };
}
use stored_as;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Contents {
    pub table: TablePath,
    pub columns: Vec<String>,
    pub filter: Option<Predicate>,
    pub part: Part,
}

stored_as!(fluss_core::TablePath => struct TablePath {
    database: String,
    name: String,
});

#[cfg(test)]
mod tests {

    use crate::Split;

    #[test]
    fn a_stored_split_loses_nothing_on_its_way_to_the_reader() {
        let further = r#"{"or":[{"not":{"test":[{"path":["a","b"],"modulus":3},{"in":[{"integer":1}]}]}},
            {"test":[{"path":["a"]},"is_null"]},{"test":[{"path":["a"]},{"ends_with":[1]}]},
            {"test":[{"path":["a"]},{"contains":[2]}]},
            {"test":[{"path":["a"]},{"compare":["not_equal",{"decimal":{"unscaled":-5,"scale":1}}]}]},
            {"test":[{"path":["a"]},{"in":[{"boolean":true},{"float":1},{"ordered_float":2},{"bytes":[3]},
                {"timestamp":{"millis":4,"nanos":5}}]}]}]}"#;
        let golden = [
            include_str!("../../../tests/splits-v1.jsonl"),
            include_str!("../../../tests/splits-v3.jsonl"),
        ];
        for line in golden.into_iter().flat_map(str::lines) {
            assert_eq!(line.parse::<Split>().unwrap().to_string(), line);
            let further: String = further.split_whitespace().collect();
            let filtered = line.replace(r#""filter":null"#, &format!(r#""filter":{further}"#));
            assert_eq!(filtered.parse::<Split>().unwrap().to_string(), filtered);
        }
    }
}
