//! The settings file. A line is `key=value`, YAML's `key: value`, or SQL's `'key' = 'value',`.

use crate::Options;

/// An error names the line only by its number, as the line may be a secret.
pub fn apply(mut options: Options, text: &str) -> Result<Options, String> {
    let lines = text.lines().flat_map(|it| it.split('\r'));
    for (number, line) in (1..).zip(lines.map(str::trim)) {
        if line.is_empty() || line.starts_with('#') || line.starts_with("--") {
            continue;
        }
        let (key, value) = parse(line).map_err(|it| format!("line {number} {it}"))?;
        options = (options.set(&key, &value)).map_err(|it| format!("line {number}: {it}"))?;
    }
    Ok(options)
}

fn parse(line: &str) -> Result<(String, String), &'static str> {
    const MALFORMED: &str = "is not KEY=VALUE";
    let (key, value) = line.split_once(['=', ':']).ok_or(MALFORMED)?;
    let (key, value) = (key.trim(), value.trim());
    match (unquoted(key), unquoted(value)) {
        (quoted, Some(value)) => Ok((quoted.unwrap_or(key.into()), value)),
        (Some(_), None) => Err(MALFORMED),
        // It could as well be part of a password.
        _ if [" #", "\t#", " -- "].iter().any(|it| value.contains(it)) => {
            Err("may end in a comment; put the value in quotes")
        }
        _ => Ok((key.into(), value.into())),
    }
}

/// What stands between quotes, which only a comma and a comment may follow.
fn unquoted(text: &str) -> Option<String> {
    let quote = text.chars().next().filter(|it| ['\'', '"'].contains(it))?;
    let mut ends = text.match_indices(quote).skip(1).map(|it| it.0);
    let end = ends.find(|&end| {
        let rest = text[end + 1..].trim_start_matches([' ', '\t', ',']);
        let is_doubled = quote == '\'' && text[..end].matches(quote).count() % 2 == 0;
        rest.is_empty() || (!is_doubled && (rest.starts_with('#') || rest.starts_with("--")))
    })?;
    Some(match quote {
        '\'' => text[1..end].replace("''", "'"),
        _ => text[1..end].into(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_may_be_in_any_of_three_styles() {
        for (line, value) in [
            ("a.b=c:d=e", "c:d=e"),
            ("a.b = \"c\"", "c"),
            ("a.b='c #d' # the login", "c #d"),
            ("a.b='c''#d', -- the login", "c'#d"),
            ("a.b=c#d", "c#d"),
            ("a.b='\"c\"'", "\"c\""),
            ("a.b: http://c", "http://c"),
            ("a.b: \"c d\"", "c d"),
            ("'a.b' = 'it''s, ' ,", "it's, "),
            ("\"a.b\": \"c\",", "c"),
        ] {
            assert_eq!(parse(line), Ok(("a.b".into(), value.into())), "{line}");
        }
    }

    #[test]
    fn a_wrong_line_is_named_and_never_quoted() {
        for (line, message) in [
            ("hush", "line 2 is not KEY=VALUE"),
            ("sasl.username=a\rhush\r", "line 3 is not KEY=VALUE"),
            ("sasl.username=hush # hush", "line 2 may end in a comment"),
            ("hush=hush", "line 2: the key is none of"),
            ("lake.warehuose=hush", "did you mean `lake.warehouse`?"),
            (
                "paimon.access-key=hush",
                "did you mean `paimon.s3.access-key`?",
            ),
            (
                "storage.endpoint=hush",
                "did you mean `storage.s3.endpoint`?",
            ),
            (
                "client.security.protocol=hush",
                "can only be SASL or PLAINTEXT",
            ),
            ("client.security.sasl.jaas.config=hush", "has no username"),
        ] {
            let error = apply(Options::new(""), &format!("# a note\n{line}")).unwrap_err();
            assert!(
                error.contains(message) && !error.contains("hush"),
                "{error}"
            );
        }
    }
}
