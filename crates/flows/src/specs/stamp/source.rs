//! Reads the declarations in Java source, for the methods that have a `@STAMP` annotation.
//!
//! STAMP also analyses the bodies of its models. So a method without the annotation may well have flows, and is not
//! taken to be covered.

use std::path::{Path, absolute};

use rustc_hash::FxHashMap;
use tracelode_core::Result;

use super::tokens::{Cursor, Token, split_at_commas, tokens};
use super::{ANNOTATIONS, claim};
use crate::specs::CONSTRUCTOR;
use crate::specs::models::{Claim, DEEPEST_NESTING, ModelFile, Parameters, Selector};

const MODIFIERS: &str = "public protected private static final abstract native synchronized strictfp default";

/// The erasure of each type variable of one declaration.
type TypeVariables<'a> = FxHashMap<&'a str, String>;

struct Parser<'t, 'a, 'f, 'm> {
    rest: Cursor<'t, 'a>,
    file: &'f mut ModelFile<'m>,
    /// Full names by their last part.
    imports: FxHashMap<String, String>,
    /// Of the enclosing declarations, outermost first.
    scopes: Vec<TypeVariables<'a>>,
    last_line: usize,
}

/// Says whether the file has annotations. `root` is the folder in which it was found.
pub fn read(text: &str, path: &Path, root: &Path, file: &mut ModelFile) -> Result<bool> {
    if !text.contains("STAMP") {
        return Ok(false);
    }
    let tokens = tokens(text, file)?;
    let last_line = tokens.last().map_or(1, |token| token.line);
    let mut parser =
        Parser { rest: Cursor(&tokens), file, imports: FxHashMap::default(), scopes: Vec::new(), last_line };
    let package = parser.header().unwrap_or_else(|| package_by_folder(path, root));
    parser.members(&if package.is_empty() { package } else { package + "." })?;
    if !parser.rest.0.is_empty() {
        return Err(parser.file.error(parser.line(), "this `}` closes nothing"));
    }
    Ok(tokens.windows(2).any(|pair| matches!((pair[0].text, pair[1].text), ("@" | ".", "STAMP"))))
}

/// STAMP's own files are patches to stubs: they name no package and lie in its folder, below `src`.
fn package_by_folder(path: &Path, root: &Path) -> String {
    let folders = |file: &Path| -> Vec<String> {
        file.parent().into_iter().flatten().map(|name| name.to_string_lossy().into_owned()).collect()
    };
    let all = folders(&absolute(path).unwrap_or_default());
    match all.iter().rposition(|name| name == "src") {
        Some(src) => all[src + 1..].join("."),
        None => folders(path.strip_prefix(root).unwrap_or(Path::new(""))).join("."),
    }
}

impl<'t, 'a> Parser<'t, 'a, '_, '_> {
    fn line(&self) -> usize {
        self.rest.0.first().map_or(self.last_line, |token| token.line)
    }

    fn group(&mut self, close: &str) -> Result<&'t [Token<'a>]> {
        self.rest.group(close).ok_or_else(|| self.file.error(self.line(), format_args!("a `{close}` is missing")))
    }

    /// Reads the imports and gives the package, unless the file is a patch.
    fn header(&mut self) -> Option<String> {
        let mut package = None;
        while let keyword @ ("package" | "import" | ";") = self.rest.peek(0) {
            self.rest.take();
            if keyword == ";" {
                continue;
            }
            self.rest.eat("static");
            let name = self.rest.name();
            let is_wildcard = self.rest.eat(".") && self.rest.eat("*");
            if keyword == "package" {
                package = Some(name);
            } else if name.starts_with(ANNOTATIONS) {
                // A patch gets this import from STAMP, so this file is whole.
                package.get_or_insert_default();
            } else if let (Some((_, last)), false) = (name.rsplit_once('.'), is_wildcard) {
                self.imports.insert(last.to_owned(), name);
            }
        }
        package
    }

    /// Reads up to a `}` or the end. `prefix` is what the name of a class declared here starts with.
    fn members(&mut self, prefix: &str) -> Result<()> {
        while !matches!(self.rest.peek(0), "" | "}") {
            self.member(prefix)?;
        }
        Ok(())
    }

    fn member(&mut self, prefix: &str) -> Result<()> {
        let mut annotation = None;
        let mut variables = TypeVariables::default();
        // The return type and the name.
        let mut head: Vec<Token> = Vec::new();
        loop {
            match self.rest.peek(0) {
                "@" if self.rest.peek(1) == "interface" => _ = self.rest.take(),
                "@" => {
                    self.rest.take();
                    let name = self.rest.name();
                    let arguments = if self.rest.peek(0) == "(" { self.group(")")? } else { &[] };
                    if name.rsplit('.').next() == Some("STAMP") {
                        annotation = Some(arguments);
                    }
                }
                "class" | "interface" | "enum" => return self.class(prefix),
                "record" if head.is_empty() && matches!(self.rest.peek(2), "(" | "<") => return self.class(prefix),
                "<" if head.is_empty() => variables = type_variables(self.group(">")?),
                "(" => {
                    let line = self.line();
                    let parameters = self.group(")")?;
                    match (annotation, prefix.strip_suffix('$'), &head[..]) {
                        (None, ..) => {}
                        (Some(annotation), Some(class), [result @ .., name]) => {
                            let name = if result.is_empty() { CONSTRUCTOR } else { name.text };
                            self.method(class, name, variables, parameters, annotation);
                        }
                        _ => self.file.warn(line, "an annotated method needs a class and a name"),
                    }
                    return self.skip_statement(true);
                }
                end @ ("=" | ";" | "{" | "}" | "") => {
                    if annotation.is_some() {
                        self.file.warn(self.line(), "`@STAMP` is not on a method");
                    }
                    return self.skip_statement(end != "=");
                }
                word if MODIFIERS.split(' ').any(|modifier| modifier == word) => _ = self.rest.take(),
                _ => head.extend(self.rest.take()),
            }
        }
    }

    fn skip_statement(&mut self, may_end_with_block: bool) -> Result<()> {
        while !self.rest.eat(";") && !matches!(self.rest.peek(0), "" | "}") {
            if self.rest.peek(0) != "{" {
                self.rest.take();
                continue;
            }
            for _ in self.group("}")?.iter().filter(|token| token.text == "STAMP") {
                self.file.leave_out("method of a local or anonymous class");
            }
            if may_end_with_block {
                break;
            }
        }
        Ok(())
    }

    fn class(&mut self, prefix: &str) -> Result<()> {
        let line = self.line();
        if self.scopes.len() == DEEPEST_NESTING {
            return Err(self.file.too_deep(line));
        }
        let is_enum = self.rest.take().is_some_and(|keyword| keyword.text == "enum");
        let name = self.rest.name();
        let variables = if self.rest.peek(0) == "<" { type_variables(self.group(">")?) } else { Default::default() };
        while self.rest.take().is_some_and(|token| token.text != "{") {}
        if is_enum {
            self.skip_statement(false)?;
        }
        self.scopes.push(variables);
        self.members(&format!("{prefix}{name}$"))?;
        self.scopes.pop();
        if self.rest.eat("}") { Ok(()) } else { Err(self.file.error(line, format_args!("class `{name}` never ends"))) }
    }

    fn method(
        &mut self,
        class: &str,
        name: &str,
        variables: TypeVariables<'a>,
        list: &[Token<'a>],
        annotation: &[Token],
    ) {
        self.scopes.push(variables);
        let parameters = split_at_commas(list).map(|tokens| self.parameter(tokens));
        let (types, names): (Vec<String>, Vec<&str>) = parameters.filter(|(_, name)| *name != "this").unzip();
        self.scopes.pop();
        self.file.list(Selector::new(class, name, Parameters::Types(types)), claims(annotation, &names));
    }

    /// Its erased type and its name.
    fn parameter(&self, tokens: &[Token<'a>]) -> (String, &'a str) {
        let mut rest = Cursor(tokens);
        while let start @ ("@" | "final") = rest.peek(0) {
            rest.take();
            if start == "@" {
                rest.name();
                if rest.peek(0) == "(" {
                    rest.group(")");
                }
            }
        }
        let element = self.resolve(rest.name());
        if rest.peek(0) == "<" {
            rest.group(">");
        }
        let times = |text| rest.0.iter().filter(|token| token.text == text).count();
        let name = rest.0.iter().rfind(|token| token.is_word()).map_or("", |token| token.text);
        (element + &"[]".repeat(times("[") + times(".") / 3), name)
    }

    /// The fullest name that this file alone gives a type.
    fn resolve(&self, mut name: String) -> String {
        // A bound may be another variable, and in a damaged file itself.
        for _ in 0..DEEPEST_NESTING {
            let Some(bound) = self.scopes.iter().rev().find_map(|scope| scope.get(name.as_str())) else { break };
            name.clone_from(bound);
        }
        let (first, nested) = name.split_at(name.find('.').unwrap_or(name.len()));
        format!("{}{nested}", self.imports.get(first).map_or(first, String::as_str))
    }
}

fn type_variables<'a>(list: &[Token<'a>]) -> TypeVariables<'a> {
    let variable = |tokens| {
        let mut rest = Cursor(tokens);
        let name = rest.take()?.text;
        Some((name, if rest.eat("extends") { rest.name() } else { "java.lang.Object".to_owned() }))
    };
    split_at_commas(list).filter_map(variable).collect()
}

/// A claim for each `@Flow` among the arguments of a `@STAMP`.
fn claims(annotation: &[Token], parameters: &[&str]) -> Vec<Claim> {
    let mut rest = Cursor(annotation);
    let mut claims = Vec::new();
    while let Some(Token { text, line }) = rest.take() {
        if text != "Flow" || rest.peek(0) != "(" {
            continue;
        }
        let arguments = rest.group(")").unwrap_or_default();
        let value = |key: &str| {
            split_at_commas(arguments).find_map(|argument| match argument {
                [name, _, value] if name.text == key => value.string(),
                _ => None,
            })
        };
        claims.push(match (value("from"), value("to")) {
            (Some(from), Some(to)) => claim(from, to, parameters, line),
            _ => Claim::Odd(line, "`@Flow` needs `from` and `to` as string literals".to_owned()),
        });
    }
    claims
}

#[cfg(test)]
mod tests {
    use crate::specs::testing::{failure, listing, read_files};

    #[test]
    fn declarations_are_found_among_the_rest_of_java() {
        let text = r#"package a; import b.Map; import static c.D.*;
/* @STAMP(flows = {@Flow(from = "x", to = "this")}) */
public final class B<K extends Map<K, ?>, V> extends C<V> {
    static { char c = '}'; String s = "\"}"; }  // }
    int[] field = {1, 2}, other = new C() { @STAMP(flows = {}) void local() {} }.get(B.class);
    @Deprecated @STAMP(flows = {@Flow(to = "this", from = "key"), @Flow(from = "$ID", to = "this")})
    public B(final K key, @Named("a, b") V... values) { }
    void unannotated(int x) { }
    enum Kind { A(1) { }, B; @STAMP(flows = @Flow(from = "this", to = "@return")) int code() { return 1; } }
    interface Inner {
        @STAMP(flows = {@Flow(from = "rows", to = "!entry"), @Flow(from = "typo", to = "this")})
        <T extends K> Map<T, V> put(Map.Entry<T, V[]> entry, T rows[]) throws E;
    }
}"#;
        let models = read_files(&[("B.java", text)]).unwrap();
        let expected = [
            "a.B.<init>(b.Map,java.lang.Object[]) arg#1>this",
            "a.B$Inner.put(b.Map.Entry,b.Map[]) arg#2>arg#1 …",
            "a.B$Kind.code() this>return",
        ];
        assert_eq!(listing(&models), expected);
        assert_eq!(models.left_out.0.values().collect::<Vec<_>>(), [&1; 3]);
        assert!(models.warnings[0].ends_with("B.java:11: cannot read the flow from `typo` to `this`"));
    }

    #[test]
    fn a_patch_takes_its_package_from_its_folder() {
        let models = read_files(&[("models/src/a/b/C.java", "class C { @STAMP(flows = {}) void run() {} }")]).unwrap();
        assert_eq!(listing(&models), ["a.b.C.run()"]);
    }

    #[test]
    fn bad_files_are_refused_with_the_line() {
        assert_eq!(failure("A.java", "\nclass A { @STAMP void f() {}"), "A.java:2: class `A` never ends");
        assert_eq!(failure("A.java", "class A {\n@STAMP(flows = {} }"), "A.java:2: a `)` is missing");
        assert_eq!(failure("A.java", "\n\n/* @STAMP"), "A.java:3: this comment never ends");
    }
}
