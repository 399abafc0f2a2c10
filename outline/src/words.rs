//! A line of help for each word of the language that no declaration documents.

pub struct Word {
    pub name: &'static str,
    pub usage: &'static str,
    pub doc: &'static str,
}

const fn word(name: &'static str, usage: &'static str, doc: &'static str) -> Word {
    Word { name, usage, doc }
}

#[rustfmt::skip]
pub(crate) static KEYWORDS: &[Word] = &[
    word("game", "game Name(parameters) { ... }", "Declares a game. Its parameters are constants."),
    word("model", "model Name(parameters) { ... }", "Declares a model, whose worlds are all combinations of values of its variables."),
    word("import", "import board", "Loads the declarations of a library module, or of a file whose path is in quotes."),
    word("use", "use G", "Makes the start of a game or model current, and brings in its names."),
    word("play", "play program", "Makes current the positions that the program leads to."),
    word("assert", "assert f", "Fails unless `f` holds at every current position."),
    word("print", "print e, ...", "Prints values, each of which must be the same at all current positions."),
    word("assume", "assume s, t", "Names the strategies from which expectations come, until the next `use`."),
    word("atoms", "atoms p, q", "Declares the letters of propositional formulas."),

    word("def", "def name(parameters) = e", "Defines a function or formula. Without parameters it is used without brackets."),
    word("let", "let x = e", "Names a value: for the file, for the rest of a block, or for the expression after a colon."),
    word("type", "type Cell = (0..3, 0..3)", "Names a type."),
    word("enum", "enum Card { jack, queen, king }", "Declares a type by listing its members in order."),
    word("record", "record Piece(owner: player, kind: Kind)", "Declares a type with named fields."),
    word("proc", "proc name(parameters) { ... }", "Names statements that moves can call."),
    word("program", "program name(parameters) = a; b", "Names a program."),
    word("strategy", "strategy name(parameters) for p = program", "Declares a program that makes one move at each turn of `p`."),

    word("players", "players alice, bob", "Lists the players in order. `players seat[n]` makes a list of `n`."),
    word("var", "var x: T = e", "Declares a part of the state, or in a block a local variable."),
    word("move", "move m(x in D) by p when g { ... }", "Declares a move for each choice of arguments."),
    word("by", "move m by p", "Allows a move or event only to these players. It does not give them the turn."),
    word("when", "move m when g", "Gives the condition of a move, an event, `win`, `end` or `worlds`."),
    word("chance", "chance move m weight w { ... }", "Marks a move or a node of a tree as chance's. Chance moves while it can."),
    word("weight", "chance move m weight w", "Gives the odds of a chance move, or the plausibility of an event."),
    word("secret", "secret move m", "The other players perceive only who moved."),
    word("silent", "silent move m", "The other players perceive nothing."),
    word("turns", "turns e", "Says who moves: a player, or several at once. By default they take turns in order."),
    word("resolve", "resolve { ... }", "Runs after each step by players."),
    word("win", "win(p) when c", "Ends the game. Winners get 1 and the others -1."),
    word("end", "end when c", "Ends the game."),
    word("payoff", "payoff(p) = e", "Says what `p` is paid at the end."),
    word("prefers", "prefers p: A > B > C", "Orders the outcomes for `p`, in place of payoffs."),
    word("view", "view(p) = e", "`p` confuses the positions or worlds at which `e` is equal."),
    word("tree", "tree A { l -> (1, 0), r -> (0, 1) }", "Gives a game node by node."),
    word("is", "l -> end is p & q", "Makes propositions true at a node of a tree."),
    word("matrix", "matrix l, r { u: (1, 0), (0, 1) }", "Lists the second player's moves, and then a row of payoffs for each move of the first."),
    word("worlds", "worlds when c", "Keeps only the worlds that satisfy `c`."),
    word("actual", "actual c", "Says which worlds are current."),
    word("plausibility", "plausibility(p) = e", "Ranks the worlds for `p`. Higher is more plausible."),
    word("prior", "prior(p) = e", "Gives the weight of a world for `p`."),
    word("random", "random x(parameters) = e", "Declares a coin with bias `e`, which is tossed afresh at each use."),
    word("event", "event e(x in D) by p when f { ... }", "Declares an event for product update."),

    word("reveal", "reveal e to p", "Adds a value to what players perceive of this step. Without `to`, all perceive it."),
    word("to", "reveal e to p", "Says who perceives the value: a player, or a list or set of players."),
    word("require", "require c", "Makes the move illegal if `c` is false at this point."),
    word("for", "for x in D { ... }", "Goes through a domain in order, as a statement or in `[e for x in D if c]`."),
    word("while", "while c { ... }", "Repeats statements, or with `do` a program, for as long as `c` holds."),
    word("do", "while f do program", "Starts the program that is repeated."),
    word("if", "if c then a else b", "Chooses between values or programs. A statement is written `if c { ... } else { ... }`."),
    word("then", "if c then a else b", "Starts what is chosen if `c` holds."),
    word("else", "if c then a else b", "Starts what is chosen if `c` does not hold."),
    word("choose", "choose x in D: program", "The choice among a program for each element."),

    word("true", "true", "The truth value that holds everywhere."),
    word("false", "false", "The truth value that holds nowhere."),
    word("none", "none", "What a variable of an optional type, such as `player?`, holds when it has no value."),
    word("and", "f and g", "Whether both hold. `g` is looked at only if `f` holds."),
    word("or", "f or g", "Whether at least one holds. `g` is looked at only if `f` does not hold."),
    word("not", "not f", "Whether `f` does not hold."),
    word("in", "x in D", "Whether a domain has this element. It also gives a new name its domain."),
    word("of", "set of T", "Gives the type of the elements of an array, set or list."),
    word("div", "a div b", "The quotient, rounded down. `/` is exact."),
    word("forall", "forall x in D: f", "Whether `f` holds for every element."),
    word("exists", "exists x in D: f", "Whether `f` holds for some element."),
    word("without", "exists y in D without x: f", "In an evaluation game, hides `x` from whoever chooses `y`."),
    word("mu", "mu X: f", "The least fixed point of `f`."),
    word("nu", "nu X: f", "The greatest fixed point of `f`."),
    word("ifp", "ifp X: f", "The inflationary fixed point of `f`, in which `X` need not be positive."),
];

#[rustfmt::skip]
pub(crate) static RESULT_FIELDS: &[Word] = &[
    word("value", "solve().value", "The payoff of each player under best play."),
    word("exact", "solve().exact", "Whether the value is exact."),
    word("best", "solve().best", "All optimal moves, in order."),
    word("strategy", "solve().strategy", "A strategy for each player, of a solution or an equilibrium."),
    word("witness", "solve().witness", "In a logic game, what the winner's strategy amounts to, or `none`."),
    word("payoff", "nash()[0].payoff", "The expected payoff of each player in an equilibrium."),
];
