//! Chooses the orbits and equilibria that a phase portrait shows.
//!
//! Populations with at most two free shares are drawn in their own space. Any others get their shares against time.

use ludex_equilibria::{NashOptions, NormalForm, Replicator, Shares, nash};
use ludex_game::information::Tree;
use ludex_game::{Game, Limits, Result};
use ludex_pictures::{Place, Portrait, PortraitFrame};

/// Orbits start from a grid with so many steps along a side.
const GRID: usize = 7;

/// An orbit is followed for this long in each direction, in a game whose payoffs have the range 1, or until it has gone
/// this far.
const ORBIT_TIME: f64 = 200.0;
const ORBIT_LENGTH: f64 = 0.6;

/// A start is passed over if an orbit that is drawn comes this near.
const LEAST_SPACING: f64 = 0.04;

/// The most places in a curve of the run, and the most shares that are drawn against time.
const MAX_PLACES: usize = 4000;
const MAX_CURVES: usize = 16;

pub(super) struct PortraitSubject<'a> {
    pub title: &'a str,
    pub players: &'a [String],
    pub strategies: &'a [Vec<String>],
    pub form: &'a NormalForm,
    pub replicator: &'a Replicator,
    pub limits: &'a Limits,
}

impl PortraitSubject<'_> {
    pub fn portrait(&self, from: &Shares, time: f64) -> Result<Portrait> {
        let moves = |player: usize| [0, 1].map(|own| self.strategies[player][own].clone());
        let frame = match self.replicator.sizes() {
            [2] => PortraitFrame::Line { ends: moves(0), rates: self.rates() },
            [3] => PortraitFrame::Triangle { corners: [0, 1, 2].map(|own| self.strategies[0][own].clone()) },
            [2, 2] => {
                PortraitFrame::Square { axes: [0, 1].map(|player| (self.players[player].clone(), moves(player))) }
            }
            _ => return self.against_time(from, time),
        };
        let run = self.history(from, time, self.short_step())?;
        let until = run.last().map_or(time, |(until, _)| *until);
        let name = match run.len() > MAX_PLACES {
            true => format!("from the given shares, up to time {until:.0}"),
            false => "from the given shares".to_owned(),
        };
        let run = vec![(name, run.iter().map(|(_, shares)| self.place(shares)).collect())];
        Ok(Portrait {
            title: self.title.to_owned(),
            frame,
            orbits: self.orbits()?,
            run,
            equilibria: self.equilibria()?,
        })
    }

    /// A time in which no share changes by more than a fortieth.
    fn short_step(&self) -> f64 {
        0.1 / self.replicator.payoff_range().max(f64::MIN_POSITIVE)
    }

    /// The shares from time to time, with no more than one beyond the most that are drawn.
    fn history(&self, from: &Shares, time: f64, interval: f64) -> Result<Vec<(f64, Shares)>> {
        let mut history = vec![(0.0, from.clone())];
        let mut last = from.concat();
        self.replicator.follow(from, [time, interval], self.limits, |now, shares| {
            if shares.iter().flatten().zip(&last).any(|(share, last)| (share - last).abs() > 0.004) {
                history.push((now, shares.clone()));
                last = shares.concat();
            }
            history.len() <= MAX_PLACES
        })?;
        Ok(history)
    }

    fn against_time(&self, from: &Shares, time: f64) -> Result<Portrait> {
        let mut history = vec![(0.0, from.clone())];
        let interval = time / (MAX_PLACES / 4) as f64;
        let end = self.replicator.follow(from, [time, interval], self.limits, |now, shares| {
            history.extend((now >= history.len() as f64 * interval).then(|| (now, shares.clone())));
            true
        })?;
        history.push((time, end));
        let curves = from.iter().enumerate().flat_map(|(player, own)| (0..own.len()).map(move |own| (player, own)));
        let mut curves: Vec<_> = curves.collect();
        let peak =
            |&(player, own): &(usize, usize)| history.iter().map(|(_, all)| all[player][own]).fold(0.0, f64::max);
        let count = curves.len();
        if count > MAX_CURVES {
            curves.sort_by(|one, other| peak(other).total_cmp(&peak(one)));
            curves.truncate(MAX_CURVES);
            curves.sort_unstable();
        }
        let run = curves.into_iter().map(|(player, own)| {
            let owner = if from.len() > 1 { format!("{}: ", self.players[player]) } else { String::new() };
            let places = history.iter().map(|(now, all)| [now / time.max(f64::MIN_POSITIVE), all[player][own]]);
            (format!("{owner}{}", self.strategies[player][own]), places.collect())
        });
        let frame = PortraitFrame::Time { end: time.to_string(), left_out: count.saturating_sub(MAX_CURVES) };
        Ok(Portrait {
            title: self.title.to_owned(),
            frame,
            orbits: Vec::new(),
            run: run.collect(),
            equilibria: Vec::new(),
        })
    }

    fn place(&self, shares: &Shares) -> Place {
        match (&shares[0][..], shares.get(1)) {
            (&[_, across, up], _) => [across, up],
            (first, second) => [first[1], second.map_or(0.5, |second| second[1])],
        }
    }

    fn shares(&self, [across, up]: Place) -> Shares {
        match self.replicator.sizes() {
            [3] => vec![vec![1.0 - across - up, across, up]],
            sizes => [across, up].iter().take(sizes.len()).map(|&share| vec![1.0 - share, share]).collect(),
        }
    }

    /// How fast each coordinate changes.
    fn velocity(&self, place: Place) -> Place {
        let shares = self.shares(place);
        let rates = self.place(&self.replicator.growth_rates(&shares));
        [place[0] * rates[0], if self.is_line() { 0.0 } else { place[1] * rates[1] }]
    }

    fn is_line(&self) -> bool {
        self.replicator.sizes() == [2]
    }

    fn rates(&self) -> Vec<Place> {
        let rates = (0..=200).map(|step| f64::from(step) / 200.0).map(|share| [share, self.velocity([share, 0.5])[0]]);
        let largest = rates.clone().map(|[_, rate]| rate.abs()).fold(f64::MIN_POSITIVE, f64::max);
        rates.map(|[share, rate]| [share, 0.5 + 0.45 * rate / largest]).collect()
    }

    fn orbits(&self) -> Result<Vec<Vec<Place>>> {
        let mut orbits = Vec::<Vec<Place>>::new();
        let rows = if self.is_line() { 1 } else { GRID };
        let grid = (0..GRID * rows).map(|cell| [(cell % GRID, GRID), (cell / GRID, rows)]);
        for start in grid.map(|cell| cell.map(|(step, steps)| (step as f64 + 0.5) / steps as f64)) {
            let shares = self.shares(start);
            let is_near = |place: &Place| distance(*place, start) < LEAST_SPACING;
            if shares[0][0] > 0.01 && !orbits.iter().flatten().any(is_near) {
                let mut orbit = self.half_orbit(&shares, -1.0)?;
                orbit.reverse();
                orbit.extend(self.half_orbit(&shares, 1.0)?);
                orbits.push(orbit);
            }
        }
        Ok(orbits)
    }

    fn half_orbit(&self, from: &Shares, direction: f64) -> Result<Vec<Place>> {
        let mut places = vec![self.place(from)];
        let mut length = 0.0;
        let time = (direction * ORBIT_TIME * 10.0 * self.short_step()).clamp(-f64::MAX, f64::MAX);
        self.replicator.follow(from, [time, self.short_step()], self.limits, |_, shares| {
            length += distance(self.place(shares), places[places.len() - 1]);
            places.push(self.place(shares));
            length < ORBIT_LENGTH
        })?;
        Ok(places)
    }

    /// The Nash equilibria, or for one population the symmetric ones.
    fn equilibria(&self) -> Result<Vec<(Place, bool)>> {
        let table = self.form.to_table(self.players, |player| self.strategies[player].clone());
        let tree = Tree::new(&table, table.start(), self.limits)?;
        let sizes = self.replicator.sizes();
        let options = NashOptions { symmetric: sizes.len() == 1, ..NashOptions::default() };
        // The table's moves may not show the symmetry that the tree's do, and the portrait can do without these marks.
        let Ok(found) = nash(&tree, options, self.limits) else { return self.limits.check().map(|()| Vec::new()) };
        let places = found.list.iter().map(|equilibrium| {
            let mut profile = equilibrium.profile.iter().map(|probability| probability.to_f64().value());
            self.place(&sizes.iter().map(|&size| profile.by_ref().take(size).collect()).collect())
        });
        places.map(|place| Ok((place, self.attracts(place)?))).collect()
    }

    /// Whether the orbits from a small ring around a place all come much nearer to it.
    fn attracts(&self, centre: Place) -> Result<bool> {
        const RADIUS: f64 = 0.01;
        let time = (5000.0 * self.short_step()).min(f64::MAX);
        for angle in (0..12).map(|step| (f64::from(step) + 0.25) * std::f64::consts::TAU / 12.0) {
            let from = self.shares([centre[0] + RADIUS * angle.cos(), centre[1] + RADIUS * angle.sin()]);
            let away = |shares: &Shares| distance(self.place(shares), centre) / distance(self.place(&from), centre);
            if from.iter().flatten().all(|&share| share > 0.0) {
                let is_undecided = |_, shares: &Shares| (0.1..100.0).contains(&away(shares));
                if away(&self.replicator.follow(&from, [time, f64::INFINITY], self.limits, is_undecided)?) >= 0.1 {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }
}

fn distance(one: Place, other: Place) -> f64 {
    (one[0] - other[0]).hypot(one[1] - other[1])
}
