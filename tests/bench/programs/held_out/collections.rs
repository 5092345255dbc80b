// Rust's library: formatting, parsing, B-trees, heaps and sorting.
mod bench;
use bench::{print_number, Random};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::fmt::Write;

fn shortest_paths(edges: &BTreeMap<u32, Vec<(u32, u64)>>) -> u64 {
    let mut best = BTreeMap::new();
    let mut queue = BinaryHeap::from([Reverse((0, 0))]);
    while let Some(Reverse((distance, at))) = queue.pop() {
        if best.contains_key(&at) {
            continue;
        }
        best.insert(at, distance);
        for &(to, length) in edges.get(&at).into_iter().flatten() {
            queue.push(Reverse((distance + length, to)));
        }
    }
    best.values().sum()
}

fn main() {
    let mut random = Random(1);
    let mut text = String::new();
    for _ in 0..400_000 {
        let (from, to) = (random.next() % 50_000, random.next() % 50_000);
        writeln!(text, "{from} {to} {}", random.next() % 1000).unwrap();
    }
    let mut lines: Vec<&str> = text.lines().collect();
    lines.sort();
    let mut edges = BTreeMap::<u32, Vec<_>>::new();
    for line in lines {
        let mut numbers = line.split(' ').map(|word| word.parse::<u32>().unwrap());
        let mut next = || numbers.next().unwrap();
        edges.entry(next()).or_default().push((next(), u64::from(next())));
    }
    print_number(shortest_paths(&edges));
}
