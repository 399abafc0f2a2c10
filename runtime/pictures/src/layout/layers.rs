//! Orders items within layers so that few lines cross, and then moves each as near to its neighbours as it can get.

const SWEEPS: usize = 12;
const ROUNDS: usize = 40;

/// A node, a label, or a point that a line passes through.
pub struct LayerItem {
    pub layer: usize,
    /// Including the gap between it and its neighbours.
    pub width: f64,
    /// Its neighbours in the layer above, and in the layer below.
    pub neighbours: [Vec<usize>; 2],
}

impl LayerItem {
    /// Whether it is a point in the middle of one line, with one neighbour above and one below.
    fn is_line_point(&self) -> bool {
        self.neighbours.iter().all(|side| side.len() == 1)
    }
}

/// The x of each item's centre.
pub fn centres(items: &[LayerItem]) -> Vec<f64> {
    let layers = order(items);
    let mut centres = vec![0.0; items.len()];
    let is_line_point = |item: usize| items[item].is_line_point();
    for round in 0..ROUNDS {
        for step in 0..layers.len() {
            let layer = &layers[if round % 2 == 0 { step } else { layers.len() - 1 - step }];
            // The first rounds look one way only, which spreads the narrow layers out to match the wide ones.
            let sides = if round < 4 { round % 2..round % 2 + 1 } else { 0..2 };
            let target = |item: &usize| {
                // A long line reads best if it runs straight, so its points attract each other more strongly.
                let attraction = |other: usize| if is_line_point(*item) && is_line_point(other) { 8.0 } else { 1.0 };
                let pulls = items[*item].neighbours[sides.clone()].iter().flatten();
                let (sum, count) = pulls.fold((0.0, 0.0), |(sum, count), other| {
                    (sum + centres[*other] * attraction(*other), count + attraction(*other))
                });
                if count == 0.0 { (centres[*item], 0.01) } else { (sum / count, count) }
            };
            let targets: Vec<_> = layer.iter().map(target).collect();
            separate(items, layer, &targets, &mut centres);
        }
    }
    align(items, &layers, &mut centres);
    centres
}

/// Gives the points of each long line the same x, for as far down as the items beside it leave room.
fn align(items: &[LayerItem], layers: &[Vec<usize>], centres: &mut [f64]) {
    let mut beside = vec![[None; 2]; items.len()];
    for pair in layers.iter().flat_map(|layer| layer.windows(2)) {
        (beside[pair[0]][1], beside[pair[1]][0]) = (Some(pair[1]), Some(pair[0]));
    }
    let mut is_done: Vec<_> = items.iter().map(|item| !item.is_line_point()).collect();
    for &first in layers.iter().flatten() {
        let mut run = Vec::new();
        let mut item = first;
        let mut room = (f64::NEG_INFINITY, f64::INFINITY);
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

/// Puts each item of a layer as near to its `(x, weight)` target as is possible without overlaps. Neighbours that would
/// collide move as one block, to their weighted mean: the method of pooling adjacent violators.
fn separate(items: &[LayerItem], layer: &[usize], targets: &[(f64, f64)], centres: &mut [f64]) {
    let mut edge = 0.0;
    let mut offsets = Vec::new();
    let mut pools = Vec::<(f64, f64, usize)>::new();
    for (item, (target, weight)) in layer.iter().zip(targets) {
        let offset = edge + items[*item].width / 2.0;
        edge += items[*item].width;
        offsets.push(offset);
        let mut pool = (target - offset, *weight, 1);
        while let Some((place, weight, count)) = pools.pop_if(|before| before.0 > pool.0) {
            pool = ((place * weight + pool.0 * pool.1) / (weight + pool.1), weight + pool.1, count + pool.2);
        }
        pools.push(pool);
    }
    let places = pools.into_iter().flat_map(|(place, _, count)| std::iter::repeat_n(place, count));
    layer.iter().zip(offsets).zip(places).for_each(|((item, offset), place)| centres[*item] = place + offset);
}

/// Sweeps down and up, sorting each layer by its neighbours' mean index. Returns the order with fewest crossings.
fn order(items: &[LayerItem]) -> Vec<Vec<usize>> {
    let mut layers = vec![Vec::new(); items.iter().map(|item| item.layer + 1).max().unwrap_or(0)];
    let mut places = vec![0; items.len()];
    for (number, item) in items.iter().enumerate() {
        places[number] = layers[item.layer].len();
        layers[item.layer].push(number);
    }
    let mut best = (usize::MAX, layers.clone());
    for sweep in 0..SWEEPS {
        let side = sweep % 2;
        let count = layers.len();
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
fn crossings(items: &[LayerItem], layer: &[usize], places: &[usize]) -> usize {
    let mut seen = Vec::new();
    let mut count = 0;
    for item in layer {
        let ends = || items[*item].neighbours[1].iter().map(|other| places[*other]);
        count += ends().map(|end| seen.len() - seen.partition_point(|known| *known <= end)).sum::<usize>();
        ends().for_each(|end| seen.insert(seen.partition_point(|known| *known <= end), end));
    }
    count
}
