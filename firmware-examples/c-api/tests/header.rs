use std::{env, fs};

#[test]
fn the_committed_header_matches_the_code() {
    let config = cbindgen::Config::from_file("cbindgen.toml").unwrap();
    let bindings = cbindgen::Builder::new().with_config(config).with_src("src/lib.rs").generate();
    let mut header = Vec::new();
    bindings.unwrap().write(&mut header);
    if env::var_os("UPDATE_HEADER").is_some() {
        fs::write("include/classpulse.h", &header).unwrap();
    }
    let committed = fs::read("include/classpulse.h").unwrap();
    assert!(committed == header, "run `UPDATE_HEADER=1 cargo test -p classpulse-c`");
}
