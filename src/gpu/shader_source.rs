//! Joins a shader with its imports, and leads from a place in the result back to its file and line.

use anyhow::{Context, Result, anyhow};

#[derive(Default)]
pub struct ShaderSource {
    pub text: String,
    /// Each file's name, and the byte of `text` at which it begins.
    files: Vec<(String, usize)>,
}

impl ShaderSource {
    /// `read` gives the text of one file.
    pub fn assemble(name: &str, read: &dyn Fn(&str) -> Result<String>) -> Result<Self> {
        let mut source = Self::default();
        source.append(name, read)?;
        Ok(source)
    }

    fn append(&mut self, name: &str, read: &dyn Fn(&str) -> Result<String>) -> Result<()> {
        if self.files.iter().any(|(earlier, _)| earlier == name) {
            return Ok(());
        }
        let text = read(name)?;
        self.files.push((name.to_owned(), self.text.len()));
        self.text.push_str(&text);
        self.text.push('\n');
        for (line_number, line) in (1..).zip(text.lines()) {
            if let Some(import) = line.strip_prefix("// import ") {
                self.append(import.trim(), read).with_context(|| format!("shaders/{name}.wgsl:{line_number}"))?;
            }
        }
        Ok(())
    }

    pub fn parse(&self) -> Result<naga::Module> {
        use naga::front::wgsl::{Frontend, Options};
        Frontend::new_with_options(Options { parse_doc_comments: true, ..Options::new() })
            .parse(&self.text)
            .map_err(|error| self.report(error.message(), error.labels(), error.notes()))
    }

    /// `module` comes from `parse`.
    pub fn validate(&self, module: &naga::Module) -> Result<naga::valid::ModuleInfo> {
        use naga::valid::{Capabilities, ValidationFlags, Validator};
        let capabilities = Capabilities::default() | Capabilities::SHADER_FLOAT16_IN_FLOAT32;
        Validator::new(ValidationFlags::all(), capabilities).validate(module).map_err(|error| {
            let causes = anyhow::Chain::new(error.as_inner()).map(ToString::to_string);
            let labels = error.spans().map(|(span, label)| (*span, label.as_str()));
            self.report(&causes.collect::<Vec<String>>().join(": "), labels, std::iter::empty())
        })
    }

    /// naga's own reports take the text for one file, and so misplace all that was imported.
    fn report<'a>(
        &self,
        message: &str,
        labels: impl Iterator<Item = (naga::Span, &'a str)>,
        notes: impl Iterator<Item = &'a str>,
    ) -> anyhow::Error {
        let mut lines = vec![format!("shader {}: {message}", self.files[0].0)];
        lines.extend(labels.filter_map(|(span, label)| Some(format!("{}: {label}", self.locate(span)?))));
        lines.extend(notes.map(str::to_owned));
        anyhow!(lines.join("\n  "))
    }

    /// As `path:line:column`.
    fn locate(&self, span: naga::Span) -> Option<String> {
        let offset = span.to_range()?.start;
        let (name, start) = self.files.iter().rfind(|(_, start)| *start <= offset)?;
        let in_file = (offset - start) as u32;
        let place = naga::Span::new(in_file, in_file).location(&self.text[*start..]);
        Some(format!("shaders/{name}.wgsl:{}:{}", place.line_number, place.line_position))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Of a shader `top` that imports `middle`, which imports `bottom` and `top` again.
    fn check(top: &str, bottom: &str) -> Result<(), String> {
        let read = |name: &str| match name {
            "top" => Ok(format!("// import middle\n{top}")),
            "middle" => Ok("// π\n// import bottom\n// import top\nconst ONE = 1u;".to_owned()),
            "bottom" => Ok(format!("// The last.\n\n{bottom}")),
            _ => Err(anyhow!("there is no shader called {name}")),
        };
        let checked = ShaderSource::assemble("top", &read).and_then(|source| source.validate(&source.parse()?));
        checked.map(drop).map_err(|error| format!("{error:#}"))
    }

    #[test]
    fn errors_name_their_file_and_line_through_imports() {
        assert_eq!(check("const TWO = 2u * ONE;", ""), Ok(()));
        for (top, bottom, wanted) in [
            ("const A = NONE;", "", &["NONE", "shaders/top.wgsl:2:11"][..]),
            ("", "const A = NONE;", &["NONE", "shaders/bottom.wgsl:3:11"]),
            ("const A = 1;", "const A = 2;", &["shaders/top.wgsl:2:7", "shaders/bottom.wgsl:3:7"]),
            // It parses, and fails validation.
            ("", "var<uniform> flag: bool;", &["flag", "shaders/bottom.wgsl:3:1"]),
            ("", "// import absent", &["shaders/bottom.wgsl:3: there is no shader called absent"]),
        ] {
            let message = check(top, bottom).unwrap_err();
            assert!(wanted.iter().all(|part| message.contains(part)), "{message}");
        }
    }
}
