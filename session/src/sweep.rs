//! Works out the games of a sweep, in which names run through values, and visits them without leaving a trace.

use ludex_diagnostic::{Diagnostic, Span};
use ludex_game::Rational;
use ludex_grammar::ast::{self, ExprKind, ItemKind};
use ludex_grammar::token::{Kind, Reserved};

use crate::{Bookmark, Datum, Outcome, Session};

/// The most games in one sweep.
const MAX_POINTS: usize = 100_000;

const FORMS: &str = "values are written as `1..=9`, `0..=1 by 0.1`, or `1/2, 2, 5`";

/// A game, with the names that are swept and their values.
pub struct SweepPlan {
    /// As it was written.
    pub game: String,
    /// Present if that is the name or a call of a declared game.
    call: Option<GameCall>,
    pub axes: Vec<SweepAxis>,
}

pub struct SweepAxis {
    pub name: String,
    pub values: Vec<Datum>,
    /// Whether it is passed to the game. Otherwise it is a variable of the texts that mention it.
    is_argument: bool,
}

struct GameCall {
    callee: String,
    parameters: Vec<String>,
    /// As they were written, each with the parameter that it is for.
    arguments: Vec<(String, String)>,
}

impl SweepPlan {
    /// Each combination of values, with the last name varying fastest.
    pub fn points(&self) -> impl ExactSizeIterator<Item = Vec<&Datum>> {
        (0..self.axes.iter().map(|axis| axis.values.len()).product()).map(|mut rest: usize| {
            let mut point = Vec::new();
            for axis in self.axes.iter().rev() {
                point.insert(0, &axis.values[rest % axis.values.len()]);
                rest /= axis.values.len();
            }
            point
        })
    }

    /// Such as `n = 3`, for each argument or for each variable.
    fn bindings(&self, point: &[&Datum], is_argument: bool) -> Vec<String> {
        let chosen = self.axes.iter().zip(point).filter(|(axis, _)| axis.is_argument == is_argument);
        chosen.map(|(axis, value)| format!("{} = {value}", ludex_game::write_name(&axis.name))).collect()
    }

    /// The source of the game at a point. A swept argument replaces one that was given.
    fn game_at(&self, point: &[&Datum]) -> String {
        let lets: String = self.bindings(point, false).iter().map(|binding| format!("let {binding}: ")).collect();
        let swept = self.bindings(point, true);
        let Some(call) = self.call.as_ref().filter(|_| !swept.is_empty()) else { return lets + &self.game };
        let is_swept = |name: &str| self.axes.iter().any(|axis| axis.is_argument && axis.name == name);
        let kept = call.arguments.iter().filter(|(name, _)| !is_swept(name));
        let kept = kept.map(|(name, value)| format!("{} = {value}", ludex_game::write_name(name)));
        format!("{lets}{}({})", call.callee, kept.chain(swept).collect::<Vec<_>>().join(", "))
    }
}

impl Session {
    /// `sweeps` has each name with the text of its values. `others` are the further texts that may mention the names.
    pub fn plan_sweep(
        &mut self,
        game: Option<&str>,
        sweeps: &[(String, String)],
        others: &[&str],
    ) -> Outcome<SweepPlan> {
        let text = game.map(str::to_owned).map_or_else(|| self.default_game(), Ok)?;
        let syntax = self.workspace.loader.snippet("<game>", &text, ludex_grammar::parse_expression)?;
        let game = self.workspace.text_of(syntax.span);
        let mut plan = SweepPlan { call: self.game_call(&syntax), game, axes: Vec::new() };
        let mut points = 1usize;
        for (name, values) in sweeps {
            if plan.axes.iter().any(|axis| axis.name == *name) {
                return Err(Diagnostic::error(format!("`{name}` is swept twice")).into());
            }
            let is_parameter = plan.call.as_ref().is_some_and(|call| call.parameters.contains(name));
            let is_argument = is_parameter && !has_variable(&plan.game, name);
            if !is_parameter && !others.iter().chain([&&*plan.game]).any(|text| has_variable(text, name)) {
                return Err(no_such_parameter(&plan, name).into());
            }
            let values = self.swept_values(values)?;
            points = points.saturating_mul(values.len());
            plan.axes.push(SweepAxis { name: name.clone(), values, is_argument });
        }
        if points > MAX_POINTS { Err(too_many_points().into()) } else { Ok(plan) }
    }

    /// Goes from the bookmark to the start of the game at one point of a sweep.
    pub fn use_point(&mut self, from: &Bookmark, plan: &SweepPlan, point: &[&Datum]) -> Outcome<()> {
        self.revisit(from);
        self.use_game(Some(&plan.game_at(point)))?;
        plan.bindings(point, false).iter().try_for_each(|binding| self.enter(&format!("let {binding}")))
    }

    /// The last game that was declared, or else the last that the source uses, or else the one that was read.
    fn default_game(&self) -> Outcome<String> {
        let used = || match self.workspace.last_use()?.kind {
            ItemKind::Use(game) => Some(self.workspace.text_of(game.span)),
            _ => None,
        };
        let declared = self.state.environment.last_game().map(|game| ludex_game::write_name(&game.name.text).into());
        declared.or_else(used).ok_or_else(|| {
            let error = Diagnostic::error("a sweep needs a game with parameters, and the source declares none");
            error.note("`--game` can name one that it imports").into()
        })
    }

    fn game_call(&self, syntax: &ast::Expr) -> Option<GameCall> {
        let (callee, arguments) = match &syntax.kind {
            ExprKind::Call(callee, arguments) => (&**callee, &arguments[..]),
            _ => (syntax, &[][..]),
        };
        let ExprKind::Name(name) = &callee.kind else { return None };
        let declaration = self.state.environment.game_named(name)?;
        let names = declaration.parameters.iter().map(|parameter| match &parameter.pattern {
            ast::Pattern::Name(name) => name.text.to_string(),
            _ => "_".to_owned(),
        });
        let parameters: Vec<_> = names.collect();
        let arguments = arguments.iter().enumerate().map(|(place, argument)| {
            let name = argument.name.as_ref().map(|name| name.text.to_string());
            let name =
                name.or_else(|| parameters.get(place).cloned()).unwrap_or_else(|| format!("argument {}", place + 1));
            (name, self.workspace.text_of(argument.value.span))
        });
        Some(GameCall { callee: self.workspace.text_of(callee.span), arguments: arguments.collect(), parameters })
    }

    fn swept_values(&mut self, text: &str) -> Outcome<Vec<Datum>> {
        let by = Kind::Reserved(Reserved::By);
        let by = ludex_grammar::tokens(Span::NOWHERE.file, text).into_iter().find(|token| token.kind == by);
        let (range, step) =
            by.map_or((text, None), |by| (&text[..by.span.start as usize], Some(&text[by.span.end as usize..])));
        let listed = self.workspace.loader.snippet("<values>", &format!("[{range}]"), ludex_grammar::parse_expression);
        let listed = listed.map_err(|failure| failure.note(FORMS))?;
        let only = match &listed.kind {
            ExprKind::List(items) if items.len() == 1 => &items[0],
            _ => &listed,
        };
        let values = match (&only.kind, step) {
            (ExprKind::Range { start, end, inclusive }, _) => {
                let [start, end] = [start, end].map(|bound| self.workspace.text_of(bound.span));
                let (start, end, step) = (self.number(&start)?, self.number(&end)?, self.number(step.unwrap_or("1"))?);
                steps(start, &end, &step, *inclusive)?
            }
            (_, Some(_)) => return Err(Diagnostic::error("`by` must follow a range").note(FORMS).into()),
            (_, None) => match self.evaluate(&self.workspace.text_of(only.span))? {
                Datum::List(values) => values,
                value => vec![value],
            },
        };
        if values.is_empty() {
            let error = Diagnostic::error(format!("`{}` has no values to sweep", text.trim()));
            return Err(error.note("`1..3` leaves out 3, and `1..=3` includes it").into());
        }
        Ok(values)
    }

    fn number(&mut self, text: &str) -> Outcome<Rational> {
        match self.evaluate(text)? {
            Datum::Number(number) => Ok(number),
            other => {
                Err(Diagnostic::error(format!("a range needs numbers, not `{}`", other.brief())).note(FORMS).into())
            }
        }
    }
}

fn steps(start: Rational, end: &Rational, step: &Rational, inclusive: bool) -> Result<Vec<Datum>, Diagnostic> {
    if step.is_zero() {
        return Err(Diagnostic::error("the step of a sweep cannot be 0"));
    }
    let length = (end - &start) / step;
    if length > Rational::from(MAX_POINTS) {
        return Err(too_many_points());
    }
    let counts =
        (0..=MAX_POINTS).map(Rational::from).take_while(|count| *count < length || inclusive && *count == length);
    Ok(counts.map(|count| Datum::Number(count * step + &start)).collect())
}

fn too_many_points() -> Diagnostic {
    Diagnostic::limit(format!("this sweep has more than the limit of {MAX_POINTS} games"))
}

/// Whether a name stands in the text, other than as a field or as the name of an argument.
fn has_variable(text: &str, name: &str) -> bool {
    let tokens = ludex_grammar::tokens(Span::NOWHERE.file, text);
    tokens.iter().enumerate().any(|(place, token)| {
        token.kind == Kind::Name
            && text[token.span.bytes()].trim_matches('`') == name
            && (place == 0 || tokens[place - 1].kind != Kind::Dot)
            && tokens.get(place + 1).is_none_or(|next| !matches!(next.kind, Kind::Assign(_)))
    })
}

fn no_such_parameter(plan: &SweepPlan, name: &str) -> Diagnostic {
    let Some(GameCall { callee, parameters, .. }) = &plan.call else {
        let error = Diagnostic::error(format!("`{}` does not mention `{name}`", plan.game));
        return error
            .note("a game that is made from others names what is swept, as in `repeated(Contest(cost = c), n)`");
    };
    let error = Diagnostic::error(format!("`{callee}` has no parameter `{name}`"));
    match &parameters[..] {
        [] => error.note(format!("it has none; they are declared as in `game {callee}({name} = 1)`")),
        all => error.suggest(name, all.iter().map(String::as_str)).note(format!("it has `{}`", all.join("`, `"))),
    }
}
