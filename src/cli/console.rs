//! Opens the app on Windows with no console window beside it.
//!
//! sixway is a console program, since a shell neither waits for any other kind nor learns its exit status. From
//! Windows 11 24H2 on, `assets/desktop/windows.manifest` keeps Explorer from giving it a console. Earlier versions
//! make one, which is closed here.

use anyhow::Result;

#[link(name = "kernel32")]
unsafe extern "system" {
    fn GetConsoleProcessList(processes: *mut u32, capacity: u32) -> u32;
    safe fn FreeConsole() -> i32;
}

/// Unless a shell shares the console, runs `app` without one, and shows its error in a message box.
pub fn without_own(app: impl FnOnce() -> Result<()>) -> Result<()> {
    let mut processes = [0; 2];
    // SAFETY: the capacity is that of the array.
    let sharing = unsafe { GetConsoleProcessList(processes.as_mut_ptr(), processes.len() as u32) };
    if sharing > 1 {
        return app();
    }
    FreeConsole();
    app().inspect_err(|error| {
        let message = rfd::MessageDialog::new().set_level(rfd::MessageLevel::Error).set_title("sixway");
        message.set_description(format!("{error:#}")).show();
    })
}
