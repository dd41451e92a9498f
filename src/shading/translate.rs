//! Writes the shading's WGSL as a library of HLSL or GLSL functions.
//!
//! naga's own back ends write whole programs, with global constants and helpers that neither an Unreal Custom node nor
//! Godot's language takes. This writes only structs and functions, keeps their names and comments, and refuses what it
//! does not know. Functions must be pure, so that a call can stand where its result is used.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result, bail};
use naga::valid::FunctionInfo;
use naga::{
    ArraySize, BinaryOperator, Block, Expression, Function, Handle, Literal, LocalVariable, MathFunction, Module,
    ScalarKind, Statement, Type, TypeInner, UnaryOperator,
};

use crate::gpu::shader::Shader;

const AXES: [char; 4] = ['x', 'y', 'z', 'w'];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// From shader model 4. It may stand inside a struct.
    Hlsl,
    /// What GLSL ES 3.00 and Godot's shading language share.
    Glsl,
}

/// How tightly an expression's outermost operator binds.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Precedence {
    Choice,
    Comparison,
    Sum,
    Product,
    Prefix,
    Postfix,
}

/// A function `taps` becomes `sixway_taps`, and a struct `SpriteTaps` becomes `SixwayTaps`.
pub fn translate(shader: &Shader, language: Language) -> Result<String> {
    let library = Library { module: &shader.module, language };
    let comments = shader.module.doc_comments.as_deref().cloned().unwrap_or_default();
    let mut items: Vec<String> = Vec::new();
    for (handle, found) in shader.module.types.iter() {
        let TypeInner::Struct { members, .. } = &found.inner else { continue };
        let mut text = comment(comments.types.get(&handle));
        text += &format!("struct {} {{\n", library.type_of(handle)?);
        // naga 30 misnumbers the comments of members, so they are left out.
        for member in members {
            text += &format!("\t{} {};\n", library.type_of(member.ty)?, name(&member.name)?);
        }
        items.push(text + "};\n");
    }
    for (handle, function) in shader.module.functions.iter() {
        let text = FunctionWriter::new(library, function, &shader.info[handle]).write();
        let text = text.with_context(|| format!("cannot translate {:?} to {language:?}", function.name))?;
        items.push(comment(comments.functions.get(&handle)) + &text);
    }
    Ok(items.join("\n"))
}

fn comment(lines: Option<&Vec<String>>) -> String {
    lines.into_iter().flatten().map(|line| format!("//{}\n", line.trim().trim_start_matches('/'))).collect()
}

fn name(name: &Option<String>) -> Result<&str> {
    name.as_deref().context("a value has no name. `&&` and `||` make one: nest the conditions")
}

#[derive(Clone, Copy)]
struct Library<'a> {
    module: &'a Module,
    language: Language,
}

impl Library<'_> {
    fn either<T>(self, hlsl: T, glsl: T) -> T {
        if self.language == Language::Hlsl { hlsl } else { glsl }
    }

    fn type_of(self, handle: Handle<Type>) -> Result<String> {
        let found = &self.module.types[handle];
        match &found.inner {
            TypeInner::Struct { .. } => Ok(format!("Sixway{}", name(&found.name)?.trim_start_matches("Sprite"))),
            inner => self.plain_type(inner),
        }
    }

    fn plain_type(self, inner: &TypeInner) -> Result<String> {
        Ok(match *inner {
            TypeInner::Scalar(scalar) => match scalar.kind {
                ScalarKind::Sint => "int",
                ScalarKind::Uint => "uint",
                ScalarKind::Bool => "bool",
                _ => "float",
            }
            .to_owned(),
            TypeInner::Vector { size, scalar: naga::Scalar::F32 } => {
                format!("{}{}", self.either("float", "vec"), size as u8)
            }
            _ => bail!("the type {inner:?} is not supported"),
        })
    }

    /// A constant's value. For an array, its elements.
    fn constant(self, handle: Handle<Expression>) -> Result<String> {
        match &self.module.global_expressions[handle] {
            Expression::Literal(value) => literal(*value),
            Expression::Constant(other) => self.constant(self.module.constants[*other].init),
            Expression::Compose { ty, components } => {
                let parts = components.iter().map(|&part| self.constant(part)).collect::<Result<Vec<_>>>()?;
                Ok(match self.module.types[*ty].inner {
                    TypeInner::Array { .. } => parts.join(",\n\t\t"),
                    _ => format!("{}({})", self.type_of(*ty)?, parts.join(", ")),
                })
            }
            other => bail!("the constant {other:?} is not supported"),
        }
    }

    /// The name and the declaration of a constant array. None for any other constant.
    fn table(self, handle: Handle<naga::Constant>) -> Result<Option<(String, String)>> {
        let constant = &self.module.constants[handle];
        let TypeInner::Array { base, size: ArraySize::Constant(count), .. } = self.module.types[constant.ty].inner
        else {
            return Ok(None);
        };
        let (element, values) = (self.type_of(base)?, self.constant(constant.init)?);
        let table = format!("SIXWAY_{}", name(&constant.name)?);
        let declaration = self.either(
            format!("static const {element} {table}[{count}] = {{\n\t\t{values}\n\t}};"),
            format!("const {element} {table}[{count}] = {element}[{count}](\n\t\t{values}\n\t);"),
        );
        Ok(Some((table, declaration)))
    }

    fn math(self, function: MathFunction) -> Result<String> {
        use MathFunction::*;
        Ok(match function {
            Mix => self.either("lerp", "mix").to_owned(),
            Fract => self.either("frac", "fract").to_owned(),
            Atan2 => self.either("atan2", "atan").to_owned(),
            Saturate => self.either("saturate", "clamp").to_owned(),
            Abs | Min | Max | Clamp | Floor | Step | SmoothStep | Dot | Exp2 | Log2 | Sqrt | Degrees | Sin | Cos
            | Length => format!("{function:?}").to_lowercase(),
            _ => bail!("the function {function:?} is not supported"),
        })
    }
}

fn literal(value: Literal) -> Result<String> {
    Ok(match value {
        // Always with a point or an exponent.
        Literal::F32(value) => format!("{value:?}"),
        Literal::U32(value) => format!("{value}u"),
        Literal::I32(value) => value.to_string(),
        Literal::Bool(value) => value.to_string(),
        _ => bail!("the number {value:?} is not supported"),
    })
}

fn operator(operator: BinaryOperator) -> Result<(&'static str, Precedence)> {
    use BinaryOperator::*;
    Ok(match operator {
        Add => ("+", Precedence::Sum),
        Subtract => ("-", Precedence::Sum),
        Multiply => ("*", Precedence::Product),
        Divide => ("/", Precedence::Product),
        Equal => ("==", Precedence::Comparison),
        NotEqual => ("!=", Precedence::Comparison),
        Less => ("<", Precedence::Comparison),
        LessEqual => ("<=", Precedence::Comparison),
        Greater => (">", Precedence::Comparison),
        GreaterEqual => (">=", Precedence::Comparison),
        _ => bail!("the operator {operator:?} is not supported"),
    })
}

struct FunctionWriter<'a> {
    library: Library<'a>,
    function: &'a Function,
    info: &'a FunctionInfo,
    /// What stands for an expression that has been written: a variable's name, or a call.
    written: HashMap<Handle<Expression>, String>,
    declared: HashSet<Handle<LocalVariable>>,
    depth: usize,
    body: String,
}

impl<'a> FunctionWriter<'a> {
    fn new(library: Library<'a>, function: &'a Function, info: &'a FunctionInfo) -> Self {
        Self {
            library,
            function,
            info,
            written: HashMap::new(),
            declared: HashSet::new(),
            depth: 1,
            body: String::new(),
        }
    }

    fn write(mut self) -> Result<String> {
        let (library, function) = (self.library, self.function);
        // A struct may hold no initialised table in HLSL, and a local one is copied for every call in GLSL.
        let mut tables = String::new();
        for (_, expression) in function.expressions.iter() {
            let Expression::Constant(constant) = *expression else { continue };
            match (library.table(constant)?, library.language) {
                (Some((_, declaration)), Language::Hlsl) => self.line(&declaration),
                (Some((_, declaration)), Language::Glsl) => tables += &(declaration.replace("\n\t", "\n") + "\n"),
                (None, _) => {}
            }
        }
        for (handle, variable) in function.local_variables.iter() {
            if let Some(value) = variable.init {
                self.assign(handle, value)?;
            }
        }
        self.block(&function.body)?;

        let argument = |argument: &naga::FunctionArgument| {
            Ok(format!("{} {}", library.type_of(argument.ty)?, name(&argument.name)?))
        };
        let arguments = function.arguments.iter().map(argument).collect::<Result<Vec<_>>>()?.join(", ");
        let result = library.type_of(function.result.as_ref().context("it gives no result")?.ty)?;
        Ok(format!("{tables}{result} sixway_{}({arguments}) {{\n{}}}\n", name(&function.name)?, self.body))
    }

    fn line(&mut self, text: &str) {
        self.body += &format!("{}{text}\n", "\t".repeat(self.depth));
    }

    fn nested(&mut self, heading: &str, blocks: &[&Block]) -> Result<()> {
        self.line(heading);
        self.depth += 1;
        for block in blocks {
            self.block(block)?;
        }
        self.depth -= 1;
        Ok(())
    }

    fn block(&mut self, block: &Block) -> Result<()> {
        block.iter().try_for_each(|statement| self.statement(statement))
    }

    fn statement(&mut self, statement: &Statement) -> Result<()> {
        match statement {
            Statement::Emit(range) => range.clone().try_for_each(|handle| self.declare(handle))?,
            Statement::Block(block) => self.block(block)?,
            Statement::If { condition, accept, reject } if accept.is_empty() => {
                self.nested(&format!("if (!{}) {{", self.operand(*condition, Precedence::Postfix)?), &[reject])?;
                self.line("}");
            }
            Statement::If { condition, accept, reject } => {
                self.nested(&format!("if ({}) {{", self.text(*condition)?), &[accept])?;
                if !reject.is_empty() {
                    self.nested("} else {", &[reject])?;
                }
                self.line("}");
            }
            Statement::Loop { body, continuing, break_if: None } => {
                self.nested("while (true) {", &[body, continuing])?;
                self.line("}");
            }
            Statement::Break => self.line("break;"),
            Statement::Return { value: Some(value) } => self.line(&format!("return {};", self.text(*value)?)),
            Statement::Store { pointer, value } => match self.function.expressions[*pointer] {
                Expression::LocalVariable(variable) => self.assign(variable, *value)?,
                _ => bail!("only a whole variable can be assigned"),
            },
            Statement::Call { function, arguments, result: Some(result) } => {
                let called = name(&self.library.module.functions[*function].name)?;
                self.written.insert(*result, format!("sixway_{called}({})", self.list(arguments)?));
                self.declare(*result)?;
            }
            other => bail!("the statement {other:?} is not supported"),
        }
        Ok(())
    }

    /// A variable is declared where it first gets a value.
    fn assign(&mut self, handle: Handle<LocalVariable>, value: Handle<Expression>) -> Result<()> {
        let variable = &self.function.local_variables[handle];
        let kind = if self.declared.insert(handle) { self.library.type_of(variable.ty)? + " " } else { String::new() };
        self.line(&format!("{kind}{} = {};", name(&variable.name)?, self.text(value)?));
        Ok(())
    }

    /// Gives a variable to a `let`, and to a new struct, for which HLSL has no constructor.
    fn declare(&mut self, handle: Handle<Expression>) -> Result<()> {
        let given = self.function.named_expressions.get(&handle).cloned();
        let variable = match (&self.function.expressions[handle], self.inner(handle), given) {
            (Expression::Compose { components, .. }, TypeInner::Struct { members, .. }, given) => {
                let variable = given.unwrap_or_else(|| "made".to_owned());
                self.line(&format!("{} {variable};", self.type_of(handle)?));
                for (member, &value) in members.iter().zip(components) {
                    self.line(&format!("{variable}.{} = {};", name(&member.name)?, self.text(value)?));
                }
                variable
            }
            (.., Some(variable)) => {
                self.line(&format!("{} {variable} = {};", self.type_of(handle)?, self.text(handle)?));
                variable
            }
            (.., None) => return Ok(()),
        };
        self.written.insert(handle, variable);
        Ok(())
    }

    fn inner(&self, handle: Handle<Expression>) -> &'a TypeInner {
        self.info[handle].ty.inner_with(&self.library.module.types)
    }

    fn type_of(&self, handle: Handle<Expression>) -> Result<String> {
        match self.info[handle].ty.handle() {
            Some(known) => self.library.type_of(known),
            None => self.library.plain_type(self.inner(handle)),
        }
    }

    fn list(&self, handles: &[Handle<Expression>]) -> Result<String> {
        Ok(handles.iter().map(|&handle| self.text(handle)).collect::<Result<Vec<_>>>()?.join(", "))
    }

    fn text(&self, handle: Handle<Expression>) -> Result<String> {
        self.operand(handle, Precedence::Choice)
    }

    /// In brackets if it binds less tightly than `least`.
    fn operand(&self, handle: Handle<Expression>, least: Precedence) -> Result<String> {
        let (text, precedence) = self.expression(handle)?;
        Ok(if precedence < least { format!("({text})") } else { text })
    }

    fn expression(&self, handle: Handle<Expression>) -> Result<(String, Precedence)> {
        use Precedence::{Choice, Postfix, Prefix, Sum};
        if let Some(text) = self.written.get(&handle) {
            return Ok((text.clone(), Postfix));
        }
        let library = self.library;
        let text = match self.function.expressions[handle] {
            Expression::Literal(value) => literal(value)?,
            Expression::Constant(constant) => match library.table(constant)? {
                Some((table, _)) => table,
                None => library.constant(library.module.constants[constant].init)?,
            },
            Expression::FunctionArgument(index) => name(&self.function.arguments[index as usize].name)?.to_owned(),
            Expression::LocalVariable(variable) => name(&self.function.local_variables[variable].name)?.to_owned(),
            Expression::Load { pointer } => self.text(pointer)?,
            Expression::Compose { ref components, .. } => {
                format!("{}({})", self.type_of(handle)?, self.list(components)?)
            }
            Expression::Splat { value, .. } if library.language == Language::Hlsl => {
                return Ok((format!("({}){}", self.type_of(handle)?, self.operand(value, Postfix)?), Prefix));
            }
            Expression::Splat { value, .. } | Expression::As { expr: value, convert: Some(_), .. } => {
                format!("{}({})", self.type_of(handle)?, self.text(value)?)
            }
            Expression::Access { base, index } => format!("{}[{}]", self.operand(base, Postfix)?, self.text(index)?),
            Expression::AccessIndex { base, index } => {
                format!("{}.{}", self.operand(base, Postfix)?, self.part(base, index)?)
            }
            Expression::Swizzle { size, vector, pattern } => {
                let axes: String = pattern[..size as usize].iter().map(|&axis| AXES[axis as usize]).collect();
                format!("{}.{axes}", self.operand(vector, Postfix)?)
            }
            Expression::Unary { op: UnaryOperator::Negate, expr } => format!("-{}", self.operand(expr, Postfix)?),
            Expression::Binary { op, left, right } => return self.binary(op, left, right),
            Expression::Select { condition, accept, reject }
                if matches!(self.inner(condition), TypeInner::Scalar(_)) =>
            {
                let condition = self.operand(condition, Precedence::Comparison)?;
                return Ok((
                    format!("{condition} ? {} : {}", self.operand(accept, Sum)?, self.operand(reject, Sum)?),
                    Choice,
                ));
            }
            Expression::Math { fun, arg, arg1, arg2, .. } => {
                let arguments: Vec<_> = [Some(arg), arg1, arg2].into_iter().flatten().collect();
                let limits = if fun == MathFunction::Saturate { library.either("", ", 0.0, 1.0") } else { "" };
                format!("{}({}{limits})", library.math(fun)?, self.list(&arguments)?)
            }
            ref other => bail!("the expression {other:?} is not supported"),
        };
        let precedence = if text.starts_with('-') { Prefix } else { Postfix };
        Ok((text, precedence))
    }

    /// The name of a struct's member or of a vector's part.
    fn part(&self, base: Handle<Expression>, index: u32) -> Result<String> {
        let inner = match self.inner(base) {
            TypeInner::Pointer { base, .. } => &self.library.module.types[*base].inner,
            inner => inner,
        };
        match inner {
            TypeInner::Struct { members, .. } => Ok(name(&members[index as usize].name)?.to_owned()),
            TypeInner::Vector { .. } => Ok(AXES[index as usize].to_string()),
            other => bail!("a part of {other:?} is not supported"),
        }
    }

    fn binary(
        &self,
        op: BinaryOperator,
        left: Handle<Expression>,
        right: Handle<Expression>,
    ) -> Result<(String, Precedence)> {
        let (sign, precedence) = operator(op)?;
        if precedence == Precedence::Comparison && !matches!(self.inner(left), TypeInner::Scalar(_)) {
            bail!("vectors cannot be compared. Use `step`");
        }
        // Both languages spread a scalar over the vector beside it.
        let scalar = |side: Handle<Expression>| match self.function.expressions[side] {
            Expression::Splat { value, .. } if !self.written.contains_key(&side) => Some(value),
            _ => None,
        };
        let (left, right) = match (scalar(left), scalar(right)) {
            (Some(left), None) => (left, right),
            (_, spread) => (left, spread.unwrap_or(right)),
        };
        let tighter = if precedence == Precedence::Product { Precedence::Prefix } else { Precedence::Product };
        let left = self.operand(left, if precedence == Precedence::Comparison { tighter } else { precedence })?;
        Ok((format!("{left} {sign} {}", self.operand(right, tighter)?), precedence))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::shader::load_with;

    /// The one statement of a function with this body.
    fn translated(body: &str, language: Language) -> Result<String> {
        let source = format!("fn f(a: f32, b: f32, v: vec2f) -> vec2f {{ {body} }}");
        let text = translate(&load_with("test", &[("test", source)])?, language)?;
        Ok(text.lines().nth(1).unwrap().trim().to_owned())
    }

    #[test]
    fn brackets_keep_the_order_of_evaluation() {
        for kept in ["a - (b - v)", "(a + b) * v", "a / (b * v)", "a * b + v", "-(v + a)", "(a * v).yx", "v - -a"] {
            for language in [Language::Hlsl, Language::Glsl] {
                assert_eq!(translated(&format!("return {kept};"), language).unwrap(), format!("return {kept};"));
            }
        }
        let choice = "return a * select(v, saturate(vec2f(b)), a < b);";
        assert_eq!(translated(choice, Language::Hlsl).unwrap(), "return a * (a < b ? saturate((float2)b) : v);");
        assert_eq!(translated(choice, Language::Glsl).unwrap(), "return a * (a < b ? clamp(vec2(b), 0.0, 1.0) : v);");
    }

    #[test]
    fn what_the_languages_would_read_differently_is_refused() {
        for body in
            ["return v % a;", "return select(v, -v, v < v.yx);", "return round(v);", "var w = v; w.x = a; return w;"]
        {
            let error = translated(body, Language::Glsl).unwrap_err();
            assert!(error.to_string().contains("cannot translate"), "{body}: {error:#}");
        }
    }
}
