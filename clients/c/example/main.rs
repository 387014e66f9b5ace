// Jumps three times, on the key that it passes on itself. docs/engines.md says how to build it.
use std::ffi::{c_char, c_int, c_void, CStr};
use std::{process, ptr, thread, time::Duration};

// Both begin as in inputd.h. A line goes on beyond these fields, so it is never copied.
#[repr(C)]
struct Options {
    size: usize,
    player: c_int,
    watch: bool,
    timeout_ms: c_int,
    address: *const c_char,
    key: *const c_char,
    sync: bool,
    config: *const c_char,
    config_data: *const u8,
    config_size: usize,
    error: *mut c_char,
    error_size: usize,
}

#[repr(C)]
struct Line {
    kind: c_int,
}

const LINE_GOODBYE: c_int = 13;

#[link(name = "inputd")]
unsafe extern "C" {
    fn inputd_connect(client: *mut *mut c_void, options: *const Options) -> c_int;
    fn inputd_close(client: *mut c_void);
    fn inputd_poll(client: *mut c_void) -> *const Line;
    fn inputd_key(client: *mut c_void, name: *const c_char, down: bool) -> c_int;
    fn inputd_get_player(client: *const c_void, number: c_int) -> *const c_void;
    fn inputd_just_triggered(player: *const c_void, action: *const c_char) -> bool;
    fn inputd_prompt(player: *const c_void, name: *const c_char) -> *const c_char;
}

struct Pad {
    client: *mut c_void,
    player: *const c_void,
}

impl Pad {
    fn connect(config: &[u8]) -> Result<Pad, String> {
        let (mut client, mut error) = (ptr::null_mut(), [0; 1024]);
        let options = Options {
            size: size_of::<Options>(),
            player: 1,
            watch: false,
            timeout_ms: 5000,
            address: ptr::null(),
            key: ptr::null(),
            sync: true,
            config: ptr::null(),
            config_data: config.as_ptr(),
            config_size: config.len(),
            error: error.as_mut_ptr(),
            error_size: error.len(),
        };
        unsafe {
            if inputd_connect(&mut client, &options) != 0 {
                return Err(CStr::from_ptr(error.as_ptr()).to_string_lossy().into());
            }
            Ok(Pad { client, player: inputd_get_player(client, 1) })
        }
    }

    /// False if the daemon has said goodbye.
    fn poll(&mut self) -> bool {
        let mut runs = true;
        while let Some(line) = unsafe { inputd_poll(self.client).as_ref() } {
            runs &= line.kind != LINE_GOODBYE;
        }
        runs
    }

    fn key(&mut self, name: &CStr, down: bool) {
        unsafe { inputd_key(self.client, name.as_ptr(), down) };
    }

    fn just_triggered(&self, action: &CStr) -> bool {
        unsafe { inputd_just_triggered(self.player, action.as_ptr()) }
    }

    /// It borrows the pad, so the compiler sees to it that no prompt outlives the next poll.
    fn prompt(&self, name: &CStr) -> &CStr {
        unsafe { CStr::from_ptr(inputd_prompt(self.player, name.as_ptr())) }
    }
}

impl Drop for Pad {
    fn drop(&mut self) {
        unsafe { inputd_close(self.client) }
    }
}

fn main() {
    let mut pad = Pad::connect(b"actions.jump = ['south', 'key_space']").unwrap_or_else(|error| {
        eprintln!("inputd: {error}");
        process::exit(1)
    });
    for _ in 0..3 {
        pad.key(c"key_space", true); // a game has these from its window
        pad.key(c"key_space", false);
        while pad.poll() && !pad.just_triggered(c"jump") {
            thread::sleep(Duration::from_millis(16));
        }
        println!("jumped with {}", pad.prompt(c"jump").to_string_lossy());
    }
}
