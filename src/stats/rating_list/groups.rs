//! Finds the engines whose ratings can be compared.

use super::HeadToHead;

/// The largest sets in which a chain of wins or draws leads from every engine to every other. Only
/// within such a set are rating differences finite (Ford, 1957). The largest comes first, each is in
/// order, and an engine that belongs with no other is left out.
pub fn comparable_groups(engines: usize, results: &[HeadToHead]) -> Vec<Vec<usize>> {
    let (mut scored_against, mut conceded_to) = (vec![vec![]; engines], vec![vec![]; engines]);
    for &HeadToHead { engines: [a, b], games, half_points, .. } in results {
        for (own, other, has_scored) in [(a, b, half_points > 0), (b, a, half_points < 2 * games)] {
            if has_scored {
                scored_against[own].push(other);
                conceded_to[other].push(own);
            }
        }
    }
    // Kosaraju's algorithm for strongly connected components.
    let mut seen = vec![false; engines];
    let order: Vec<_> = (0..engines).flat_map(|at| reach(at, &scored_against, &mut seen)).collect();
    seen.fill(false);
    let components = order.into_iter().rev().map(|at| reach(at, &conceded_to, &mut seen));
    let mut groups: Vec<_> = components.filter(|group| group.len() > 1).collect();
    groups.iter_mut().for_each(|group| group.sort_unstable());
    groups.sort_by_key(|group| (std::cmp::Reverse(group.len()), group[0]));
    groups
}

/// The engines not yet seen that `links` lead to from `start`, each after all that it leads to.
fn reach(start: usize, links: &[Vec<usize>], seen: &mut [bool]) -> Vec<usize> {
    let (mut reached, mut path) = (Vec::new(), Vec::new());
    if !std::mem::replace(&mut seen[start], true) {
        path.push((start, links[start].iter()));
    }
    while let Some((engine, next)) = path.last_mut() {
        match next.find(|&&other| !seen[other]) {
            Some(&other) => {
                seen[other] = true;
                path.push((other, links[other].iter()));
            }
            None => {
                reached.push(*engine);
                path.pop();
            }
        }
    }
    reached
}
