// Numeric loops as Rust spells them: iterators, windows, and indexing with bounds checks.
mod bench;
use bench::{print_number, Random};
use std::hint::black_box;

#[inline(never)]
fn smooth(output: &mut [u16], input: &[u8]) {
    for (out, near) in output.iter_mut().zip(input.windows(3)) {
        *out = u16::from(near[0]) + 2 * u16::from(near[1]) + u16::from(near[2]);
    }
}

#[inline(never)]
fn accumulate(count: usize, sums: &mut [f32], input: &[u16], gain: f32) {
    for i in 0..count {
        sums[i] = sums[i] * 0.5 + f32::from(input[i]) * gain;
    }
}

#[inline(never)]
fn count_above(values: &[f32], level: f32) -> usize {
    values.iter().filter(|&&value| value > level).count()
}

fn main() {
    let mut random = Random(1);
    let count = black_box(20_000);
    let input: Vec<u8> = (0..count + 100).map(|_| random.next() as u8).collect();
    let mut smoothed = vec![0; count];
    let mut sums = vec![0.0; count];
    let mut total = 0;
    for round in 0..30_000 {
        smooth(&mut smoothed, &input[round % 64..]);
        accumulate(black_box(count), &mut sums, &smoothed, black_box(0.25));
        total += count_above(&sums, black_box(256.0)) as u64;
    }
    print_number(total);
}
