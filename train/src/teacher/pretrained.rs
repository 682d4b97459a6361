//! Reads a Hugging Face encoder: BERT, RoBERTa, XLM-RoBERTa or DistilBERT.

use super::bert::{Bert, PIECE_TOKENS, layer_of};
use super::hub::FILES;
use anyhow::{Context, Result, anyhow, bail, ensure};
use classpulse_quantize::checkpoint::{Heads, Tensors, tensors::to_matrix};
use ndarray::s;
use safetensors::SafeTensors;
use serde::Deserialize;
use std::{fs, path::Path};
use tokenizers::Tokenizer;

/// Other spellings of BERT's tensor names: old checkpoints', then DistilBERT's.
const SPELLINGS: [(&str, &str); 11] = [
    (".gamma", ".weight"),
    (".beta", ".bias"),
    ("transformer.layer", "encoder.layer"),
    ("q_lin", "self.query"),
    ("k_lin", "self.key"),
    ("v_lin", "self.value"),
    ("out_lin", "output.dense"),
    ("sa_layer_norm", "attention.output.LayerNorm"),
    ("ffn.lin1", "intermediate.dense"),
    ("ffn.lin2", "output.dense"),
    ("output_layer_norm", "output.LayerNorm"),
];

#[derive(Deserialize)]
struct Config {
    model_type: String,
    #[serde(alias = "n_heads")]
    num_attention_heads: usize,
    #[serde(alias = "n_layers")]
    num_hidden_layers: usize,
    #[serde(alias = "activation")]
    hidden_act: String,
    layer_norm_eps: Option<f32>,
}

pub(super) struct Pretrained {
    pub network: Bert,
    /// All but the embedding tables and the output layer.
    pub tensors: Tensors,
    tokenizer: Tokenizer,
}

impl Pretrained {
    /// Reads the encoder in `folder`, keeping at most its first `max_layers`.
    pub fn load(folder: &Path, heads: &Heads, max_layers: Option<usize>) -> Result<Self> {
        Self::read(folder, heads, max_layers)
            .with_context(|| format!("cannot use {} as a teacher", folder.display()))
    }

    fn read(folder: &Path, heads: &Heads, max_layers: Option<usize>) -> Result<Self> {
        let [config, tokenizer, weights] = FILES
            .map(|file| fs::read(folder.join(file)).with_context(|| format!("it needs {file}")));
        let config: Config = serde_json::from_slice(&config?)
            .context("config.json is not that of a BERT-family encoder")?;
        let first_position = match (&*config.model_type, &*config.hidden_act) {
            ("bert" | "distilbert", "gelu") => 0,
            ("roberta" | "xlm-roberta", "gelu") => 2,
            (kind, activation) => bail!(
                "it is a {kind} with {activation}; use a bert, distilbert, roberta or xlm-roberta with gelu"
            ),
        };
        let layers = config.num_hidden_layers.min(max_layers.unwrap_or(usize::MAX));

        let mut tokenizer = Tokenizer::from_bytes(tokenizer?)
            .map_err(|error| anyhow!("tokenizer.json: {error}"))?;
        tokenizer.with_padding(None).with_truncation(None).map_err(|error| anyhow!(error))?;
        let edges =
            tokenizer.encode("", true).map_err(|error| anyhow!(error))?.get_ids().try_into();
        let edges = edges.context("its tokenizer must add one token at each end of a text")?;

        let mut tensors = Tensors::new();
        for (name, view) in
            SafeTensors::deserialize(&weights?).context("model.safetensors is damaged")?.iter()
        {
            let name = SPELLINGS
                .iter()
                .fold(name.to_owned(), |name, (other, ours)| name.replace(other, ours));
            let name = ["bert.", "roberta.", "distilbert."]
                .iter()
                .fold(&*name, |name, prefix| name.trim_start_matches(prefix));
            let used = name.starts_with("embeddings.")
                || layer_of(name).is_some_and(|layer| layer < layers);
            if used && !name.ends_with("_ids") {
                tensors.insert(
                    name.to_owned(),
                    to_matrix(&view).with_context(|| format!("tensor {name}"))?,
                );
            }
        }
        let mut table = |name| {
            tensors
                .remove(&format!("embeddings.{name}_embeddings.weight"))
                .with_context(|| format!("it has no {name} embeddings"))
        };
        let (words, mut positions) = (table("word")?, table("position")?);
        if let Ok(types) = table("token_type") {
            positions += &types.row(0);
        }
        ensure!(
            tensors.len() == 2 + 16 * layers
                && positions.nrows() >= first_position + PIECE_TOKENS + 2
                && words.nrows() >= tokenizer.get_vocab_size(true)
                && words.ncols().is_multiple_of(config.num_attention_heads),
            "its tensors do not match its config.json and tokenizer.json"
        );
        let network = Bert {
            heads: heads.clone(),
            attention_heads: config.num_attention_heads,
            layers,
            frozen_layers: 0,
            epsilon: config.layer_norm_eps.unwrap_or(1e-12),
            edges,
            words,
            positions: positions.slice(s![first_position.., ..]).to_owned(),
        };
        Ok(Self { network, tensors, tokenizer })
    }

    /// The ids that spell one of our tokens; none if the encoder does not know it.
    pub fn spell(&self, token: &str) -> Result<Vec<usize>> {
        let ids = match self.tokenizer.token_to_id(token) {
            Some(id) if token.starts_with("##") => vec![id],
            _ => self.encode(&[token.trim_start_matches("##")])?.concat(),
        };
        // An unknown token, and the mark of a word's start, decode to nothing.
        let is_known = |&id: &u32| {
            self.tokenizer.decode(&[id], true).is_ok_and(|text| !text.trim().is_empty())
        };
        Ok(ids.into_iter().filter(is_known).map(|id| id as usize).collect())
    }

    /// The ids of each text, without edge tokens.
    pub fn encode(&self, texts: &[&str]) -> Result<Vec<Vec<u32>>> {
        let encodings = self
            .tokenizer
            .encode_batch_fast(texts.to_vec(), false)
            .map_err(|error| anyhow!(error))?;
        Ok(encodings.iter().map(|encoding| encoding.get_ids().to_vec()).collect())
    }
}
