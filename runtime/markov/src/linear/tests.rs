//! The three solvers against their equations and each other.

use dashu_int::IBig;
use ludex_game::{Limits, Random, Rational};
use pretty_assertions::assert_eq;

use super::{Effort, Factors, Krylov, Lifting, Preconditioner, System};

/// Each row steps to the one before it and to two others, and the first row stops.
fn random_system(random: &mut Random, size: usize) -> System<Rational> {
    let mut system = System::new();
    for row in 0..size {
        let total = Rational::from(12 + random.below(9));
        let mut share = || Rational::from(1 + random.below(3)) / &total;
        let (stop, weights) = (if row % 7 == 0 { share() } else { Rational::ZERO }, [share(), share(), share()]);
        let targets = [row.saturating_sub(1), random.below(size), random.below(size)];
        system.add_row(stop, targets.map(|target| target as u32).into_iter().zip(weights));
    }
    system
}

fn left_side(system: &System<Rational>, x: &[Rational]) -> Vec<Rational> {
    let row = |row: usize| {
        let flows = system.row(row).iter().map(|(to, weight)| weight * (&x[row] - &x[*to as usize]));
        flows.fold(&system.stops[row] * &x[row], |sum, flow| sum + flow)
    };
    (0..system.len()).map(row).collect()
}

#[test]
fn every_solver_satisfies_the_equations() {
    let limits = Limits::default();
    for seed in 0..60 {
        let random = &mut Random::stream(seed, 0);
        let size = 1 + random.below(40);
        let system = random_system(random, size);
        let integers: Vec<_> =
            (0..size).map(|_| (IBig::from(random.below(19)) - 9) << (seed as usize % 3 * 70)).collect();
        let right: Vec<_> = integers.iter().cloned().map(Rational::from).collect();
        let factors = Factors::new(&system, usize::MAX, &limits).unwrap().unwrap();
        let mut exact = right.clone();
        factors.solve(&mut exact);
        assert_eq!(left_side(&system, &exact), right, "seed {seed}");

        let mut counts = vec![Rational::ZERO; size];
        counts[size - 1] = Rational::ONE;
        factors.solve_transposed(&mut counts);
        let weighed = counts.iter().zip(&right).fold(Rational::ZERO, |sum, (count, own)| sum + count * own);
        assert_eq!(weighed, exact[size - 1], "seed {seed}");

        let mut lifting = Lifting::new(&system, &limits).ok().unwrap();
        let scaled: Vec<_> = integers.iter().enumerate().map(|(row, own)| own * lifting.scale(row)).collect();
        let (numerators, denominator) = lifting.solve(&scaled).ok().unwrap();
        let lifted = numerators.into_iter().map(|numerator| Rational::from_parts(numerator, denominator.clone()));
        assert_eq!(Vec::from_iter(lifted), exact, "seed {seed}");

        let scale = 2_f64.powi(seed as i32 % 3 * 70);
        let mut floats: Vec<_> = right.iter().map(|own| own.to_f64().value() / scale).collect();
        let mut krylov =
            Krylov::new(system.map(|_, number| number.to_f64().value()), Preconditioner::Local, &limits).unwrap();
        assert!(krylov.solve(&mut floats, 1e-10, Effort::Utmost, &limits).unwrap(), "seed {seed}");
        assert!(floats.iter().zip(&exact).all(|(near, own)| (near - own.to_f64().value() / scale).abs() < 1e-5));
    }
}

#[test]
fn multigrid_finds_how_long_a_walk_on_a_square_takes_to_leave_a_strip() {
    // The walk leaves by the left or the right, so from column x it takes 2 (x + 1) (side - x) steps.
    let (side, limits) = (40, Limits::default());
    let mut system = System::new();
    for (x, y) in (0..side * side).map(|cell| (cell % side, cell / side)) {
        let across = [x + 1, x + side * side - 1].map(|to| to % (side * side)).into_iter().filter(|to| *to < side);
        let along = [y.max(1) - 1, (y + 1).min(side - 1)].map(|to| x + side * to);
        let terms: Vec<_> = across.map(|to| to + side * y).chain(along).map(|cell| (cell, 0.25)).collect();
        system.add_row(1.0 - 0.25 * terms.len() as f64, terms);
    }
    for preconditioner in [Preconditioner::Drifting, Preconditioner::Wandering] {
        let mut steps = vec![1.0; system.len()];
        let mut krylov = Krylov::new(system.clone(), preconditioner, &limits).unwrap();
        assert!(krylov.solve(&mut steps, 1e-9, Effort::Fair, &limits).unwrap());
        assert!((0..side).all(|x| (steps[x as usize] - f64::from(2 * (x + 1) * (side - x))).abs() < 1e-5));
    }
}
