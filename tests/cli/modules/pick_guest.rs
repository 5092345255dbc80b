// The tests count on the numbers of these lines.
mod stats {
    #[inline(always)]
    fn pick(values: &[i32], index: usize) -> i32 {
        values[index]
    }

    #[inline(never)]
    pub fn nth(index: usize) -> i32 {
        pick(&[3, 5, 10], index) + 1
    }
}

#[no_mangle]
pub extern "C" fn run(index: usize) -> i32 {
    stats::nth(index) * 2
}
