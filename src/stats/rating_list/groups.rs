//! Finds the engines whose ratings can be compared.

use std::mem::replace;

use super::{HeadToHead, Results};

impl Results {
    /// The largest sets in which a chain of wins or draws leads from every engine to every other.
    /// Only within such a set are rating differences finite (Ford, 1957). The largest comes first,
    /// and an engine that belongs with no other is left out.
    pub fn groups(&self) -> Vec<Vec<usize>> {
        let mut scored_against = vec![vec![]; self.engines];
        let mut conceded_to = scored_against.clone();
        for &HeadToHead { engines: [a, b], games, half_points, .. } in &self.pairings {
            for (own, other) in [(a, b), (b, a)] {
                if half_points != if own == a { 0 } else { 2 * games } {
                    scored_against[own].push(other);
                    conceded_to[other].push(own);
                }
            }
        }
        // Kosaraju's algorithm for strongly connected components.
        let mut seen = vec![false; self.engines];
        let order: Vec<_> = (0..self.engines)
            .flat_map(|at| farthest_first(at, &scored_against, &mut seen))
            .collect();
        seen.fill(false);
        let components =
            order.into_iter().rev().map(|at| nearest_first(at, &conceded_to, &mut seen));
        let mut groups: Vec<_> = components.filter(|group| group.len() > 1).collect();
        groups.sort_by_cached_key(|it| (std::cmp::Reverse(it.len()), it.iter().min().copied()));
        groups
    }
}

/// The engines not yet seen that `links` lead to from `start`, each after all that it leads to.
fn farthest_first(start: usize, links: &[Vec<usize>], seen: &mut [bool]) -> Vec<usize> {
    let (mut reached, mut path) = (Vec::new(), Vec::new());
    if !replace(&mut seen[start], true) {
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

/// The same engines, breadth first. Versions that met only their neighbours then stand close
/// together, which makes the matrix of their errors a band.
fn nearest_first(start: usize, links: &[Vec<usize>], seen: &mut [bool]) -> Vec<usize> {
    let mut reached = Vec::from_iter((!replace(&mut seen[start], true)).then_some(start));
    let mut visited = 0;
    while let Some(&engine) = reached.get(visited) {
        reached.extend(links[engine].iter().filter(|&&other| !replace(&mut seen[other], true)));
        visited += 1;
    }
    reached
}
