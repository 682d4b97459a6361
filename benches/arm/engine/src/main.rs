//! `count-engine MODEL.cpm TEXTS KERNEL|emotions|ids`: scores each line with a kernel, or finds its
//! emotions, or prints its token ids for the peer.

use classpulse_engine::text::{END, START};
use classpulse_engine::{Bundle, Kernel, Scorer, bundle::AlignedBytes};
use std::{env, error::Error, fs, hint::black_box, thread};

fn main() -> Result<(), Box<dyn Error>> {
    let [_, model, texts, job] = &env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: count-engine MODEL.cpm TEXTS KERNEL|emotions|ids".into());
    };
    let (bytes, texts) = (AlignedBytes::from(&fs::read(model)?[..]), fs::read_to_string(texts)?);
    let bundle = Bundle::parse_without_checksum(&bytes)?;
    let texts: Vec<_> = texts.lines().collect();
    match job.as_str() {
        "ids" => texts.iter().for_each(|text| {
            print!("{START} ");
            bundle.tokenizer().encode(text, |id, _| print!("{id} "));
            println!("{END}");
        }),
        "emotions" => _ = black_box(counted(&texts, |text| bundle.emotions(text).main())),
        name => {
            let kernel = Kernel::available().find(|kernel| kernel.name() == name);
            let mut scorer = Scorer::on_heap(bundle, kernel.ok_or("this CPU lacks that kernel")?)?;
            for label in counted(&texts, |text| scorer.score(text).label) {
                println!("{label}");
            }
        }
    }
    Ok(())
}

/// The counter takes each yield as the edge of a message.
fn counted<T>(texts: &[&str], mut work: impl FnMut(&str) -> T) -> Vec<T> {
    let mut results = Vec::with_capacity(texts.len());
    thread::yield_now();
    for text in texts {
        results.push(work(text));
        thread::yield_now();
    }
    results
}
