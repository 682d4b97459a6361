//! `ask PORT < MESSAGES`: sends each line to the firmware, and prints its reply.
//!
//! Set the port up first: `stty -F /dev/ttyACM0 115200 raw -echo`.

use classpulse_uart::{Reply, Score};
use std::io::{self, BufRead, BufReader, Write};
use std::{env, error::Error, fs::File};

fn main() -> Result<(), Box<dyn Error>> {
    let path = env::args_os().nth(1).ok_or("usage: ask PORT < MESSAGES")?;
    let port = File::options().read(true).write(true).open(path)?;
    let (mut frames, mut output) = (BufReader::new(&port), io::stdout().lock());
    for line in io::stdin().lock().split(b'\n') {
        // The firmware would take a carriage return for the end of another line.
        let mut line = line?;
        line.retain(|&byte| byte != b'\r');
        line.push(b'\n');
        (&port).write_all(&line)?;

        let mut frame = Vec::new();
        frames.read_until(0, &mut frame)?;
        match postcard::from_bytes_cobs::<Reply>(&mut frame)? {
            Ok(Score { label, probability, signals, emotion, cycles }) => {
                let signals = signals.join(",");
                writeln!(output, "{label}\t{probability}\t{signals}\t{emotion}\t{cycles}")?;
            }
            Err(refusal) => writeln!(output, "refused: {refusal}")?,
        }
    }
    Ok(())
}
