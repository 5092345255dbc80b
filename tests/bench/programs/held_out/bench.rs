// What the Rust programs share. As wasm they have no operating system, so they call WASI directly.

pub struct Random(pub u64);

impl Random {
    pub fn next(&mut self) -> u32 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as u32
    }
}

#[cfg(not(target_family = "wasm"))]
pub fn print_number(number: u64) {
    println!("{number}");
}

#[cfg(target_family = "wasm")]
pub fn print_number(number: u64) {
    #[link(wasm_import_module = "wasi_snapshot_preview1")]
    extern "C" {
        fn fd_write(descriptor: u32, spans: *const [usize; 2], count: u32, size: *mut u32) -> u32;
    }
    let line = format!("{number}\n");
    unsafe { fd_write(1, &[line.as_ptr() as usize, line.len()], 1, &mut 0) };
}

#[cfg(target_family = "wasm")]
#[no_mangle]
pub extern "C" fn _start() {
    crate::main();
}
