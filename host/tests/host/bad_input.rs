use crate::workshop::{SMALL, Workshop};

#[track_caller]
fn assert_fails(workshop: &Workshop, line: &str, expected: &[&str]) {
    let printed = workshop.exit(line, 1);
    assert!(expected.iter().all(|part| printed.contains(part)), "{printed}");
}

#[test]
fn unusable_training_files_are_named_before_any_work() {
    let workshop = Workshop::new();
    for (contents, expected) in [
        ("text,label\n", "has no rows"),
        ("text,label\n好,positive\n棒,Positive\n", "at least one other label"),
        ("text,id\n好,1\n", "--label-column"),
        ("text,label\n好,a\n差,b\n", "too few distinct messages"),
    ] {
        workshop.write("bad.csv", contents);
        assert_fails(&workshop, "train --train bad.csv -o run", &["bad.csv", expected]);
    }
    assert_fails(
        &workshop,
        "train --train train.csv --text-column body -o run",
        &["train.csv", "body"],
    );
    assert_fails(
        &workshop,
        "train --train train.csv --windows 9 -o run",
        &["a window must be from 1 to 5"],
    );
    assert!(!workshop.path("run").exists());
    workshop.exit("train --train train.csv --dropout 2 -o run", 2);
}

#[cfg(not(any(feature = "cuda", feature = "wgpu")))]
#[test]
fn asking_for_a_gpu_without_one_names_the_cure() {
    assert_fails(
        &Workshop::new(),
        "train --train train.csv --device gpu -o run",
        &["--features cuda"],
    );
}

#[test]
fn damaged_models_are_named_and_nothing_is_overwritten() {
    let workshop = Workshop::new();
    let train = format!("train --train train.csv {SMALL} --epochs 3 -o run");
    workshop.run(&train);
    workshop.run("export run -o m.cpm --onnx m.onnx");
    assert_fails(&workshop, &train, &["run is not empty", "--force"]);
    assert_fails(&workshop, "export run -o m.cpm", &["m.cpm", "--force"]);
    assert_fails(&workshop, "export run -o run/model.safetensors --force", &["also an input"]);
    assert_fails(
        &workshop,
        "train --train run/validation.jsonl -o run --force",
        &["also an input"],
    );

    workshop.write("other.csv", "text,label\n好,positive\n嗯,mixed\n");
    assert_fails(&workshop, "evaluate --model m.cpm other.csv", &["other.csv, row 3", "mixed"]);
    assert_fails(&workshop, "evaluate --model absent.cpm test.csv", &["absent.cpm"]);
    workshop.write("cut.cpm", &workshop.read("m.cpm")[..9000]);
    assert_fails(
        &workshop,
        "evaluate --model cut.cpm test.csv",
        &["cut.cpm", "cut off after 9000"],
    );

    let mut foreign = workshop.read("m.onnx");
    let key = foreign.windows(17).position(|bytes| bytes == b"classpulse.bundle").unwrap();
    foreign[key] = b'x';
    workshop.write("foreign.onnx", foreign);
    assert_fails(
        &workshop,
        "evaluate --model foreign.onnx test.csv",
        &["foreign.onnx", "lacks `classpulse.bundle`"],
    );

    let config = String::from_utf8(workshop.read("run/config.json")).unwrap();
    workshop.write("run/config.json", config.replace("\"filters\": 28", "\"filters\": 29"));
    assert_fails(
        &workshop,
        "export run -o new.cpm",
        &["model.safetensors", "convolutions.0.weight", "[29, 24, 1]"],
    );
    workshop
        .write("run/config.json", config.replace("\"format_version\": 1", "\"format_version\": 2"));
    assert_fails(&workshop, "export run -o new.cpm", &["config.json", "upgrade"]);
    assert!(!workshop.path("new.cpm").exists());
}
