//! `count-tract MODEL.onnx IDS`: runs each line of token ids, and prints its logits.
//!
//! Every line has the same length, so that tract can specialise the network for it.

use std::{env, fs, thread};
use tract_onnx::prelude::*;

fn main() -> TractResult<()> {
    let [_, model, ids] = &env::args().collect::<Vec<_>>()[..] else {
        tract_onnx::tract_core::internal::bail!("usage: count-tract MODEL.onnx IDS");
    };
    let mut inputs = Vec::new();
    for line in fs::read_to_string(ids)?.lines() {
        let ids = line.split(' ').map(str::parse).collect::<Result<Vec<i64>, _>>()?;
        inputs.push(Tensor::from_shape(&[1, ids.len()], &ids)?.into_tvalue());
    }
    let plan = tract_onnx::onnx()
        .model_for_path(model)?
        .with_input_fact(0, i64::fact(inputs[0].shape()).into())?
        .with_output_fact(0, InferenceFact::default())?
        .into_optimized()?
        .into_runnable()?;
    plan.run(tvec![inputs[0].clone()])?;

    let mut outputs = Vec::with_capacity(inputs.len());
    // The counter takes each yield as the edge of a message.
    thread::yield_now();
    for input in inputs {
        outputs.push(plan.run(tvec![input])?);
        thread::yield_now();
    }
    for output in outputs {
        println!("{:?}", output[0].to_plain_array_view::<f32>()?.iter().collect::<Vec<_>>());
    }
    Ok(())
}
