//! Finding the classes of a Java or Kotlin program: in what the compiler made of it, or else in its source.

use std::path::Path;

use cafebabe::{ClassAccessFlags, MethodAccessFlags, ParseOptions, parse_class_with_options};
use walkdir::WalkDir;

/// The full name of the class to start, among those that were compiled into `folder`. Of several that have a
/// `main`, it is `Main` as on judges, or else the one that is named `stem`, as its source is, or else a public one.
pub fn compiled_main_class(folder: &Path, stem: &str) -> Option<String> {
    let files = WalkDir::new(folder).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    let classes = files.filter(|file| file.path().extension().is_some_and(|end| end == "class")).filter_map(|file| {
        let bytes = std::fs::read(file.path()).ok()?;
        let class = parse_class_with_options(&bytes, ParseOptions::default().parse_bytecode(false)).ok()?;
        // From Java 25 on, `main` need not be static or take arguments.
        let forms = class.methods.iter().filter(|method| method.name == "main").filter_map(|method| {
            let is_static = method.access_flags.contains(MethodAccessFlags::STATIC | MethodAccessFlags::PUBLIC);
            match method.descriptor.to_string().as_str() {
                "([Ljava/lang/String;)V" => Some(is_static),
                "()V" => Some(false),
                _ => None,
            }
        });
        let is_classic = forms.max()?;
        let simple = class.this_class.rsplit('/').next().unwrap_or_default();
        let rank = (
            is_classic,
            simple == "Main",
            simple == stem,
            class.access_flags.contains(ClassAccessFlags::PUBLIC),
            !simple.contains('$'),
        );
        Some((rank, class.this_class.replace('/', ".")))
    });
    classes.max().map(|(_, name)| name)
}

/// The words of a source, each with the number of braces that are open around it. Comments and literals are left out.
fn words(mut text: &str) -> impl Iterator<Item = (&str, usize)> {
    const SKIPPED: [(&str, &str); 5] = [("//", "\n"), ("/*", "*/"), ("\"\"\"", "\"\"\""), ("\"", "\""), ("'", "'")];
    let is_in_word = |letter: char| letter.is_alphanumeric() || "_$.".contains(letter);
    let mut depth = 0usize;
    std::iter::from_fn(move || {
        loop {
            let first = text.chars().next()?;
            if let Some((open, close)) = SKIPPED.iter().find(|(open, _)| text.starts_with(open)) {
                let mut rest = text[open.len()..].chars();
                while !rest.as_str().starts_with(close) {
                    if rest.next()? == '\\' && open == close {
                        rest.next();
                    }
                }
                text = &rest.as_str()[close.len()..];
            } else if is_in_word(first) {
                let word;
                (word, text) = text.split_at(text.find(|letter| !is_in_word(letter)).unwrap_or(text.len()));
                return Some((word, depth));
            } else {
                depth = (depth + usize::from(first == '{')).saturating_sub(usize::from(first == '}'));
                text = &text[first.len_utf8()..];
            }
        }
    })
}

/// A type at the top level of a source.
#[derive(Debug, Default)]
struct Declared<'a> {
    name: &'a str,
    is_public: bool,
    has_main: bool,
}

fn declared(text: &str) -> Vec<Declared<'_>> {
    let mut types = Vec::<Declared<'_>>::new();
    let mut is_public = false;
    let mut previous = "";
    for (word, depth) in words(text) {
        match (depth, previous, word, types.last_mut()) {
            (0, "class" | "interface" | "enum" | "record", name, _) => {
                types.push(Declared { name, is_public: std::mem::take(&mut is_public), has_main: false });
            }
            (0, _, "public", _) => is_public = true,
            (1, "void", "main", Some(last)) => last.has_main = true,
            _ => {}
        }
        previous = word;
    }
    types
}

/// The public class of a source. The compiler wants it in a file of the same name.
pub fn public_class(text: &str) -> Option<&str> {
    declared(text).into_iter().find(|class| class.is_public).map(|class| class.name)
}

/// The full name of the class to start, for a source that a judge is to compile.
pub fn declared_main_class(text: &str, stem: &str) -> String {
    let rank = |class: &Declared<'_>| (class.has_main, class.name == "Main", class.name == stem, class.is_public);
    qualified(declared(text).into_iter().max_by_key(rank).map_or(stem, |class| class.name), text)
}

/// Returns `class` with the package that its source names, if any.
pub fn qualified(class: &str, text: &str) -> String {
    let package = words(text).skip_while(|&word| word != ("package", 0)).nth(1);
    package.map_or(class.to_owned(), |(package, _)| format!("{package}.{class}"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn classes_are_found_wherever_they_stand_and_never_in_comments_or_literals() {
        for (source, public, main) in [
            ("class Pair {} \n  public final class A { void main() {} }", Some("A"), "A"),
            ("public class A {\nclass Edge {}\n static void main(String[] a) {} }", Some("A"), "A"),
            ("/* public class Old { void main() {} } */ // class B\nclass A { void main() {} }", None, "A"),
            (
                "package a.b; class A { char c = '}'; String s = \"\\\"}\"; void main() {} } public enum E {}",
                Some("E"),
                "a.b.A",
            ),
            ("class A { void main() {} } class Main { void main() {} } class Z { void main() {} }", None, "Main"),
        ] {
            assert_eq!(
                (super::public_class(source), &super::declared_main_class(source, "x")[..]),
                (public, main),
                "{source}"
            );
        }
    }
}
