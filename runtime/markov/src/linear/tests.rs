//! The three solvers against their equations and each other.

use dashu_int::IBig;
use ludex_game::{Limits, Random, Rational};
use pretty_assertions::assert_eq;

use super::{Factors, Krylov, Lifting, System};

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
        let mut krylov = Krylov::new(system.map(|_, number| number.to_f64().value()));
        assert!(krylov.solve(&mut floats, 1e-10, &limits).unwrap(), "seed {seed}");
        assert!(floats.iter().zip(&exact).all(|(near, own)| (near - own.to_f64().value() / scale).abs() < 1e-5));
    }
}
