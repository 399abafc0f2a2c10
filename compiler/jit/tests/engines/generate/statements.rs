//! Writes statements.

use super::Generator;
use super::expressions::Path;
use super::types::Type;

fn braced(lines: &[String]) -> String {
    format!("{{\n  {}\n}}", lines.join("\n").replace('\n', "\n  "))
}

impl Generator {
    pub fn block(&mut self, depth: usize) -> String {
        self.scoped(|this| braced(&this.statements(depth)))
    }

    fn statements(&mut self, depth: usize) -> Vec<String> {
        (0..1 + self.random.below(2 + depth)).map(|_| self.statement(depth)).collect()
    }

    fn statement(&mut self, depth: usize) -> String {
        let special = match self.random.below(20) {
            0 | 1 => Some(self.local()),
            2 if depth > 0 => Some(format!("if {} {}", self.expr(&Type::Bool, 2), self.block(depth - 1))),
            3 if depth > 0 => Some(format!(
                "if {} {} else {}",
                self.expr(&Type::Bool, 2),
                self.block(depth - 1),
                self.block(depth - 1)
            )),
            4 | 5 if depth > 0 && self.affords(3) => Some(self.scoped(|this| {
                let (ty, domain) = this.any_domain(2);
                format!("for {} in {domain} {}", this.pattern(&ty), this.block(depth - 1))
            })),
            6 if depth > 0 && self.affords(3) => Some(self.repetition(depth - 1)),
            7 if self.may_require => {
                Some(format!("require {} or {}", self.expr(&Type::Bool, 2), self.expr(&Type::Bool, 1)))
            }
            8 if !self.has_turns => Some(format!("if {} {{ again() }}", self.expr(&Type::Bool, 1))),
            9 => {
                let ty = self.small_type();
                Some(format!("reveal {} to {}", self.expr(&ty, 2), self.expr(&Type::Player, 1)))
            }
            10 | 11 => self.call(None, 2),
            _ => None,
        };
        special.unwrap_or_else(|| self.assignment())
    }

    /// A local, with a later change or a use if it is a variable.
    fn local(&mut self) -> String {
        let ty = self.type_where(|generator, ty| generator.affords(generator.size(ty) / 4));
        if self.one_in(2) {
            let value = self.expr(&ty, 2);
            return format!("let {} = {value}\n{}", self.pattern(&ty), self.assignment());
        }
        let holder = self.scope.iter().find(|name| name.is_variable && name.ty == ty).map(|name| name.text.clone());
        let value = self.loose(&ty, 2);
        let name = self.bind(&ty, true);
        let change = self.change(Path { text: name.clone(), ty: ty.clone(), conditions: Vec::new() });
        let use_of_it = holder.map_or(String::new(), |holder| format!("\n{holder} = {name}"));
        format!("var {name}: {ty} = {value}\n{change}{use_of_it}")
    }

    fn repetition(&mut self, depth: usize) -> String {
        self.scoped(|this| {
            this.rounds *= 3;
            let counter = this.bind(&Type::Int(0, 3), false);
            let condition = this.expr(&Type::Bool, 2);
            let mut body = this.statements(depth);
            body.push(format!("{counter} += 1"));
            format!("var {counter}: 0..=3 = 0\nwhile {counter} < 3 and {condition} {}", braced(&body))
        })
    }

    fn assignment(&mut self) -> String {
        let variables: Vec<_> = self.scope.iter().filter(|name| name.is_variable).cloned().collect();
        let name = self.random.pick(&variables).clone();
        self.change(Path { text: name.text, ty: name.ty, conditions: Vec::new() })
    }

    /// Changes the place, or a part of it.
    fn change(&mut self, mut place: Path) -> String {
        while !self.one_in(3) {
            match &place.ty {
                Type::Optional(inner) if matches!(**inner, Type::Array(..) | Type::Record(..)) => {
                    place.conditions.push(format!("{} != none", place.text));
                    place.ty = Type::clone(inner);
                }
                Type::Array(..) | Type::List(..) | Type::Record(..) => {}
                _ => break,
            }
            self.descend(&mut place, 2, |_| true);
        }
        let change = match &place.ty {
            Type::Set(element) if self.one_in(2) => {
                let operand = if self.one_in(4) && element.element().is_none() { &place.ty } else { element };
                format!("{} {}", self.random.pick(&["+=", "-="]), self.expr(operand, 2))
            }
            Type::List(capacity, element) if self.one_in(3) => {
                place.conditions.push(format!("len({}) < {capacity}", place.text));
                format!("+= [{}]", self.expr(element, 2))
            }
            Type::List(..) if self.one_in(3) => {
                place.conditions.push(format!("len({}) > 0", place.text));
                let (start, shorter) = *self.random.pick(&[(1, 0), (0, 1)]);
                format!("= {0}[{start}..len({0}) - {shorter}]", place.text)
            }
            Type::Int(low, _) if self.one_in(4) => {
                place.conditions.push(format!("{} > {low}", place.text));
                "-= 1".to_string()
            }
            ty => format!("= {}", self.loose(ty, 3)),
        };
        if place.conditions.is_empty() || self.risks_fault() {
            return format!("{} {change}", place.text);
        }
        format!("if {} {{ {} {change} }}", place.conditions.join(" and "), place.text)
    }
}
