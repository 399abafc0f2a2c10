//! Orders items within layers so that few lines cross, and then moves each as near to its neighbours as it can get.

const SWEEPS: usize = 12;
const ROUNDS: usize = 40;

/// A node, a label, or a point that a line passes through.
pub struct Item {
    pub layer: usize,
    /// With the gap that it needs.
    pub width: f64,
    /// Its neighbours in the layer above, and in the layer below.
    pub neighbours: [Vec<usize>; 2],
}

impl Item {
    /// Whether just one line runs through it.
    fn is_thread(&self) -> bool {
        self.neighbours.iter().all(|side| side.len() == 1)
    }
}

/// The x of each item's centre.
pub fn place(items: &[Item]) -> Vec<f64> {
    let layers = order(items);
    let mut centres = vec![0.0; items.len()];
    let is_thread = |item: usize| items[item].is_thread();
    for round in 0..ROUNDS {
        for step in 0..layers.len() {
            let layer = &layers[if round % 2 == 0 { step } else { layers.len() - 1 - step }];
            // The first rounds look one way only, which spreads the narrow layers out to match the wide ones.
            let sides = if round < 4 { round % 2..round % 2 + 1 } else { 0..2 };
            let wish = |item: &usize| {
                // A long line reads best if it runs straight, so its items hold on to each other.
                let grip = |other: usize| if is_thread(*item) && is_thread(other) { 8.0 } else { 1.0 };
                let pulls = items[*item].neighbours[sides.clone()].iter().flatten();
                let (sum, count) = pulls.fold((0.0, 0.0), |(sum, count), other| {
                    (sum + centres[*other] * grip(*other), count + grip(*other))
                });
                if count == 0.0 { (centres[*item], 0.01) } else { (sum / count, count) }
            };
            let wishes: Vec<_> = layer.iter().map(wish).collect();
            settle(items, layer, &wishes, &mut centres);
        }
    }
    align(items, &layers, &mut centres);
    centres
}

/// Makes each long line upright for as long as its neighbours leave room, where it would otherwise waver.
fn align(items: &[Item], layers: &[Vec<usize>], centres: &mut [f64]) {
    let mut beside = vec![[None; 2]; items.len()];
    for pair in layers.iter().flat_map(|layer| layer.windows(2)) {
        (beside[pair[0]][1], beside[pair[1]][0]) = (Some(pair[1]), Some(pair[0]));
    }
    let mut is_done: Vec<_> = items.iter().map(|item| !item.is_thread()).collect();
    for &first in layers.iter().flatten() {
        let (mut run, mut item, mut room) = (Vec::new(), first, (f64::NEG_INFINITY, f64::INFINITY));
        while !is_done[item] {
            let bound =
                |other: usize, side: f64| centres[other] + side * (items[other].width + items[item].width) / 2.0;
            let [left, right] = beside[item];
            let low = left.map_or(room.0, |left| room.0.max(bound(left, 1.0)));
            let high = right.map_or(room.1, |right| room.1.min(bound(right, -1.0)));
            if low > high && !run.is_empty() {
                break;
            }
            run.push(item);
            (is_done[item], room) = (true, (low, high));
            item = items[item].neighbours[1][0];
        }
        let mean = run.iter().map(|item| centres[*item]).sum::<f64>() / run.len() as f64;
        run.iter().for_each(|item| centres[*item] = mean.max(room.0).min(room.1));
    }
}

/// The places nearest to the weighted wishes that keep the items apart, found by pooling neighbours that collide.
fn settle(items: &[Item], layer: &[usize], wishes: &[(f64, f64)], centres: &mut [f64]) {
    let (mut edge, mut offsets, mut pools) = (0.0, Vec::new(), Vec::<(f64, f64, usize)>::new());
    for (item, (wish, weight)) in layer.iter().zip(wishes) {
        let offset = edge + items[*item].width / 2.0;
        edge += items[*item].width;
        offsets.push(offset);
        let mut pool = (wish - offset, *weight, 1);
        while let Some((place, weight, count)) = pools.pop_if(|before| before.0 > pool.0) {
            pool = ((place * weight + pool.0 * pool.1) / (weight + pool.1), weight + pool.1, count + pool.2);
        }
        pools.push(pool);
    }
    let places = pools.into_iter().flat_map(|(place, _, count)| std::iter::repeat_n(place, count));
    layer.iter().zip(offsets).zip(places).for_each(|((item, offset), place)| centres[*item] = place + offset);
}

/// Sweeps down and up, sorting each layer by its neighbours' mean place, and keeps the best order that it meets.
fn order(items: &[Item]) -> Vec<Vec<usize>> {
    let mut layers = vec![Vec::new(); items.iter().map(|item| item.layer + 1).max().unwrap_or(0)];
    let mut places = vec![0; items.len()];
    for (number, item) in items.iter().enumerate() {
        places[number] = layers[item.layer].len();
        layers[item.layer].push(number);
    }
    let mut best = (usize::MAX, layers.clone());
    for sweep in 0..SWEEPS {
        let (side, count) = (sweep % 2, layers.len());
        for step in 0..count {
            let layer = &mut layers[if side == 0 { step } else { count - 1 - step }];
            let mean = |item: usize| {
                let neighbours = &items[item].neighbours[side];
                neighbours.iter().map(|other| places[*other] as f64).sum::<f64>() / neighbours.len() as f64
            };
            // An item with no neighbour on this side stays where it is.
            let is_pulled = |item: &usize| !items[*item].neighbours[side].is_empty();
            let mut pulled: Vec<_> = layer.iter().copied().filter(is_pulled).map(|item| (mean(item), item)).collect();
            pulled.sort_by(|one, other| one.0.total_cmp(&other.0));
            layer.iter_mut().filter(|item| is_pulled(item)).zip(pulled).for_each(|(slot, (_, item))| *slot = item);
            layer.iter().enumerate().for_each(|(place, item)| places[*item] = place);
        }
        let crossings = layers.iter().map(|layer| crossings(items, layer, &places)).sum();
        if crossings < best.0 {
            best = (crossings, layers.clone());
        }
    }
    best.1
}

/// How many pairs of lines cross below a layer.
fn crossings(items: &[Item], layer: &[usize], places: &[usize]) -> usize {
    let (mut seen, mut count) = (Vec::new(), 0);
    for item in layer {
        let ends = || items[*item].neighbours[1].iter().map(|other| places[*other]);
        count += ends().map(|end| seen.len() - seen.partition_point(|known| *known <= end)).sum::<usize>();
        ends().for_each(|end| seen.insert(seen.partition_point(|known| *known <= end), end));
    }
    count
}
