//! Connect Four on bitboards, with all that a compiler may offer a solver.

use ludex_game::{
    Actor, Board, Game, Info, Information, Move, Player, PlayerSet, Rational, Result, Scoring, StepSummary, Survey,
    Symmetry, Tactics, Turn,
};

/// A state is a plane for each player, column by column, and a bit for the turn between them.
pub struct ConnectFour {
    info: Info,
    height: u32,
    cells: u32,
    bottom: u64,
    /// Each direction's shift, and the cells where a line may start.
    lines: [(u32, u64); 4],
    mirror: Vec<Symmetry>,
    /// Whether to offer tactics, symmetries and the board.
    pub optimised: bool,
}

impl ConnectFour {
    pub fn new(width: u32, height: u32) -> ConnectFour {
        let cells = width * height;
        let mask = |holds: &dyn Fn(u32, u32) -> bool| {
            (0..cells).filter(|cell| holds(cell / height, cell % height)).map(|cell| 1 << cell).sum::<u64>()
        };
        let lines = [
            (1, mask(&|_, y| y + 3 < height)),
            (height, mask(&|x, _| x + 3 < width)),
            (height + 1, mask(&|x, y| x + 3 < width && y + 3 < height)),
            (height - 1, mask(&|x, y| x + 3 < width && y >= 3)),
        ];
        let (second, used_bits) = match cells {
            ..32 => (cells + 1, vec![(2 << (2 * cells)) - 1]),
            _ => (64, vec![(2 << cells) - 1, (1 << cells) - 1]),
        };
        let mut targets: Vec<_> = (0..64 * used_bits.len() as u32).collect();
        for (plane, cell) in (0..cells).flat_map(|cell| [(0, cell), (second, cell)]) {
            targets[(plane + cell) as usize] = plane + (width - 1 - cell / height) * height + cell % height;
        }
        let (players, scoring, information) =
            (vec!["red".into(), "yellow".into()], Scoring::Winners, Information::Perfect);
        let info = Info { players, used_bits, scoring, information, chance: false, simultaneous: false };
        ConnectFour {
            info,
            height,
            cells,
            bottom: mask(&|_, y| y == 0),
            lines,
            mirror: vec![Symmetry { targets }],
            optimised: true,
        }
    }

    fn board(&self) -> u64 {
        (1 << self.cells) - 1
    }

    /// The mover, her discs and her opponent's.
    fn unpack(&self, state: &[u64]) -> (Player, u64, u64) {
        let (red, yellow) = (state[0] & self.board(), state.get(1).copied().unwrap_or(state[0] >> (self.cells + 1)));
        if state[0] >> self.cells & 1 == 0 { (0, red, yellow) } else { (1, yellow, red) }
    }

    fn after(&self, state: &[u64], mover: Player, cell: u64) -> [u64; 2] {
        let first = state[0] ^ 1 << self.cells;
        match (mover, state.get(1)) {
            (0, second) => [first | cell, second.copied().unwrap_or(0)],
            (_, Some(second)) => [first, second | cell],
            (_, None) => [first | cell << (self.cells + 1), 0],
        }
    }

    fn open_cells(&self, discs: u64) -> u64 {
        (discs << 1 | self.bottom) & !discs & self.board()
    }

    fn has_line(&self, discs: u64) -> bool {
        let mut runs = 0;
        for (shift, starts) in self.lines {
            let pairs = discs & discs >> shift;
            runs |= pairs & pairs >> (2 * shift) & starts;
        }
        runs != 0
    }

    /// The cells that would complete a line.
    fn threats(&self, discs: u64) -> u64 {
        let mut threats = 0;
        for (shift, starts) in self.lines {
            let (first, second, third, fourth) = (discs, discs >> shift, discs >> (2 * shift), discs >> (3 * shift));
            let (low, high) = (first & second & starts, third & fourth & starts);
            threats |=
                high & second | (high & first) << shift | (low & fourth) << (2 * shift) | (low & third) << (3 * shift);
        }
        threats
    }

    /// The cells to play in, and the winners if there are none.
    fn summary(&self, state: &[u64]) -> (Player, u64, PlayerSet) {
        let (mover, own, other) = self.unpack(state);
        match self.has_line(other) {
            true => (mover, 0, PlayerSet::only(1 - mover)),
            false => (mover, self.open_cells(own | other), PlayerSet::default()),
        }
    }
}

fn each_cell(mut cells: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = cells.trailing_zeros() as usize;
        cells &= cells.checked_sub(1)?;
        Some(lowest)
    })
}

impl Game for ConnectFour {
    fn info(&self) -> &Info {
        &self.info
    }

    fn start(&self) -> &[u64] {
        &[0, 0][..self.info.words()]
    }

    fn turn(&self, state: &[u64]) -> Result<Turn> {
        let (mover, cells, _) = self.summary(state);
        Ok(if cells == 0 { Turn::End } else { Turn::Player(mover) })
    }

    fn moves(&self, state: &[u64], _actor: Actor, moves: &mut Vec<Move>) -> Result<()> {
        moves.extend(each_cell(self.summary(state).1).map(|cell| Move(cell as u64 / u64::from(self.height))));
        Ok(())
    }

    fn weight(&self, _state: &[u64], _chance_move: Move) -> Result<Rational> {
        Ok(Rational::ONE)
    }

    fn apply(&self, state: &[u64], step: &[Move], next: &mut [u64]) -> Result<()> {
        let (mover, own, other) = self.unpack(state);
        let column = ((1 << self.height) - 1) << (step[0].0 as u32 * self.height);
        next.copy_from_slice(&self.after(state, mover, self.open_cells(own | other) & column)[..state.len()]);
        Ok(())
    }

    fn winners(&self, end: &[u64]) -> Result<PlayerSet> {
        Ok(self.summary(end).2)
    }

    fn payoffs(&self, end: &[u64], payoffs: &mut [Rational]) -> Result<()> {
        (0..2).for_each(|player| payoffs[player] = self.summary(end).2.payoff(player).into());
        Ok(())
    }

    fn write_move(&self, written: Move) -> String {
        format!("drop({})", written.0)
    }

    fn expand(&self, states: &[u64], summaries: &mut Vec<StepSummary>, successors: &mut Vec<u64>) -> Result<()> {
        for state in states.chunks_exact(self.info.words()) {
            let (mover, cells, winners) = self.summary(state);
            summaries.push(StepSummary {
                steps: cells.count_ones(),
                chance: 0,
                players: if cells == 0 { winners.0 } else { 1 << mover },
            });
            for [first, second] in each_cell(cells).map(|cell| self.after(state, mover, 1 << cell)) {
                successors.push(first);
                if state.len() == 2 {
                    successors.push(second);
                }
            }
        }
        Ok(())
    }

    fn constant_sum(&self) -> Option<Rational> {
        Some(Rational::ZERO)
    }

    fn symmetries(&self) -> &[Symmetry] {
        if self.optimised { &self.mirror } else { &[] }
    }

    fn board(&self) -> Option<Board> {
        let (cells, height) = (self.cells as usize, self.height as usize);
        let second = if self.info.words() == 1 { cells + 1 } else { 64 };
        let cells_of_board = (0..cells).map(|cell| vec![cell, second + cell]).collect();
        self.optimised.then_some(Board { width: cells / height, height, cells: cells_of_board })
    }

    fn tactics(&self) -> Option<&dyn Tactics> {
        self.optimised.then_some(self)
    }
}

impl Tactics for ConnectFour {
    fn most_children(&self) -> usize {
        self.bottom.count_ones() as usize
    }

    fn actions(&self) -> usize {
        self.cells as usize
    }

    fn survey(&self, state: &[u64], children: &mut [u64]) -> Option<Survey> {
        let (mover, own, other) = self.unpack(state);
        let (discs, dangers) = (own | other, self.threats(other));
        let open = self.open_cells(discs);
        if self.threats(own) & open != 0 {
            return Some(Survey { settled: 1, children: 0 });
        }
        if discs | open == self.board() && open.is_power_of_two() {
            return Some(Survey { settled: 0, children: 0 });
        }
        let safe = each_cell(open).filter(|cell| self.open_cells(discs | 1 << cell) & dangers == 0);
        let mut count = 0;
        for (cell, record) in safe.zip(children.chunks_exact_mut(1 + state.len())) {
            let promise = (self.threats(own | 1 << cell) & !(discs | 1 << cell)).count_ones();
            record[0] = u64::from(promise) << 32 | (cell << 1 | (1 - mover)) as u64;
            let [first, second] = self.after(state, mover, 1 << cell);
            record[state.len()] = second;
            record[1] = first;
            count += 1;
        }
        Some(Survey { settled: -1, children: count })
    }
}
