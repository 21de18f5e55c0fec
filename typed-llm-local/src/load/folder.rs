//! A model as Hugging Face lays it out: JSON files beside safetensors.

use std::collections::{BTreeSet, HashMap};
use std::f32::consts::TAU;
use std::path::Path;
use std::{fs, io};

use memmap2::Mmap;
use safetensors::{Dtype, SafeTensors};
use serde_json::Value;

use super::blocks::Encoding;
use super::fields::{Fields, Spellings, check_architecture, no_template};
use super::{Original, Tensor};
use crate::Error;
use crate::error::Fault;
use crate::net::Config;
use crate::text::{Alphabet, GPT2_SPLIT, TextSpec, Token};

pub const CONFIG: &str = "config.json";
pub const TOKENIZER: &str = "tokenizer.json";
pub const TOKENIZER_CONFIG: &str = "tokenizer_config.json";
pub const TEMPLATE: &str = "chat_template.jinja";
pub const SHARD_INDEX: &str = "model.safetensors.index.json";
const WEIGHTS: &str = "model.safetensors";

/// Whether this is safe as one part of a path and of a URL.
pub fn is_plain_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
}

fn read_text(folder: &Path, name: &str) -> Result<Option<String>, Error> {
    let path = folder.join(name);
    match fs::read_to_string(&path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        text => {
            Ok(Some(text.map_err(Error::file(&path))?.trim_start_matches('\u{feff}').to_owned()))
        }
    }
}

fn read_json(folder: &Path, name: &str) -> Result<Fields, Fault> {
    let text = read_text(folder, name)?.ok_or_else(|| Fault::Unsupported(format!("no {name}")))?;
    serde_json::from_str(&text).map_err(|error| Fault::damaged(format!("{name}: {error}")))
}

pub fn shard_names(folder: &Path) -> Result<BTreeSet<String>, Fault> {
    if folder.join(WEIGHTS).exists() || !folder.join(SHARD_INDEX).exists() {
        return Ok([WEIGHTS.into()].into());
    }
    let files: HashMap<String, String> = read_json(folder, SHARD_INDEX)?.required("weight_map")?;
    match files.values().find(|name| !is_plain_name(name)) {
        Some(name) => Err(Fault::damaged(format!("{SHARD_INDEX} names the file {name:?}"))),
        None => Ok(files.into_values().collect()),
    }
}

pub fn read<'a>(folder: &Path, shards: &'a [Mmap]) -> Result<Original<'a>, Fault> {
    let (mut config, text) = (read_config(folder)?, read_text_spec(folder)?);
    let mut tensors = HashMap::new();
    for shard in shards {
        let shard = SafeTensors::deserialize(shard)
            .map_err(|error| Fault::damaged(format!("its weights: {error}")))?;
        for (name, view) in shard.iter().filter(|(name, _)| !name.ends_with("rotary_emb.inv_freq"))
        {
            let encoding = match view.dtype() {
                Dtype::F32 => Encoding::F32,
                Dtype::F16 => Encoding::F16,
                Dtype::BF16 => Encoding::Bf16,
                other => return Err(Fault::Unsupported(format!("weights of the type {other}"))),
            };
            tensors.insert(
                gguf_name(name),
                Tensor { shape: view.shape().to_vec(), encoding, data: view.data() },
            );
        }
    }
    if config.tied_output {
        tensors.remove("output.weight");
    }
    config.qkv_bias = tensors.contains_key("blk.0.attn_q.bias");
    Ok(Original { config, text, tensors })
}

fn gguf_name(name: &str) -> String {
    let renames = [
        ("model.embed_tokens", "token_embd"),
        ("model.norm", "output_norm"),
        ("lm_head", "output"),
        ("model.layers", "blk"),
        ("input_layernorm", "attn_norm"),
        ("post_attention_layernorm", "ffn_norm"),
        ("o_proj", "output"),
        ("self_attn.", "attn_"),
        ("mlp.", "ffn_"),
        ("_proj", ""),
    ];
    renames.iter().fold(name.to_owned(), |name, (from, to)| name.replace(from, to))
}

pub fn read_config(folder: &Path) -> Result<Config, Fault> {
    let fields = read_json(folder, CONFIG)?;
    let architecture = fields.optional("model_type")?.unwrap_or("unknown");
    check_architecture(architecture)?;
    if let Some(activation) = fields.optional::<&str>("hidden_act")?.filter(|&name| name != "silu")
    {
        return Err(Fault::Unsupported(format!("the activation {activation:?}")));
    }
    let (hidden, heads): (usize, usize) =
        (fields.required("hidden_size")?, fields.required("num_attention_heads")?);
    let rope: Fields = fields
        .optional("rope_parameters")?
        .or(fields.optional("rope_scaling")?)
        .unwrap_or_default();
    let context: usize = fields.required("max_position_embeddings")?;
    let slides = fields.optional("use_sliding_window")?.unwrap_or(true);
    let mut config = Config {
        layers: fields.required("num_hidden_layers")?,
        hidden,
        feed_forward: fields.required("intermediate_size")?,
        heads,
        kv_heads: fields.optional("num_key_value_heads")?.unwrap_or(heads),
        head_size: fields.optional("head_dim")?.unwrap_or(hidden / heads.max(1)),
        vocabulary: fields.required("vocab_size")?,
        context: context
            .min(fields.optional("sliding_window")?.filter(|_| slides).unwrap_or(context)),
        epsilon: fields.optional("rms_norm_eps")?.unwrap_or(1e-6),
        rope_base: rope
            .optional("rope_theta")?
            .or(fields.optional("rope_theta")?)
            .unwrap_or(10_000.0),
        rope_divisors: Vec::new(),
        rope_interleaved: false,
        qkv_bias: false,
        qk_norm: architecture == "qwen3",
        tied_output: fields.optional("tie_word_embeddings")?.unwrap_or(false),
    };
    config.check()?;
    config.rope_divisors = rope_divisors(&rope, &config)?;
    Ok(config)
}

fn rope_divisors(rope: &Fields, config: &Config) -> Result<Vec<f32>, Fault> {
    match rope.optional("rope_type")?.or(rope.optional("type")?) {
        None | Some("default") => Ok(Vec::new()),
        Some("linear") => Ok(vec![rope.required("factor")?; config.head_size / 2]),
        Some("llama3") => {
            let number = |key| rope.required::<f32>(key);
            let (low, high) = (number("low_freq_factor")?, number("high_freq_factor")?);
            let (factor, trained) =
                (number("factor")?, number("original_max_position_embeddings")?);
            let divisor = |frequency: f32| {
                let kept = ((trained * frequency / TAU - low) / (high - low)).clamp(0.0, 1.0);
                1.0 / ((1.0 - kept) / factor + kept)
            };
            Ok(config.frequencies().map(divisor).collect())
        }
        Some(kind) => Err(Fault::Unsupported(format!("rotary scaling of the kind {kind:?}"))),
    }
}

pub fn read_text_spec(folder: &Path) -> Result<TextSpec, Fault> {
    let (tokenizer, settings) =
        (Value::Object(read_json(folder, TOKENIZER)?.0), read_json(folder, TOKENIZER_CONFIG)?);
    let model = &tokenizer["model"];
    let (Some(vocabulary), Some(merges)) = (model["vocab"].as_object(), model["merges"].as_array())
    else {
        return Err(Fault::Unsupported("a tokenizer that is not BPE".into()));
    };
    let added = || tokenizer["added_tokens"].as_array().into_iter().flatten();
    let mut tokens = vec![String::new(); vocabulary.len() + added().count()];
    let entries = vocabulary.iter().map(|(spelling, id)| (Some(&**spelling), id));
    for (spelling, id) in
        entries.chain(added().map(|token| (token["content"].as_str(), &token["id"])))
    {
        let place = id.as_u64().and_then(|id| tokens.get_mut(id as usize));
        *place.ok_or_else(|| Fault::damaged("its tokens are misnumbered"))? =
            spelling.unwrap_or_default().to_owned();
    }
    let spellings = Spellings::new(&tokens);
    let merge = |merge: &Value| match merge.as_str() {
        Some(both) => spellings.pair(both.split_once(' ')?),
        None => spellings.pair(merge[0].as_str().zip(merge[1].as_str())?),
    };
    let named = |key| {
        settings
            .0
            .get(key)
            .and_then(|token| spellings.token(token.get("content").unwrap_or(token).as_str()?))
    };
    let (alphabet, splits) = pre_tokenizer(&tokenizer)?;
    Ok(TextSpec {
        special: added().filter_map(|token| Token::try_from(token["id"].as_u64()?).ok()).collect(),
        merges: merges.iter().filter_map(merge).collect(),
        whole_words: model["ignore_merges"] == true,
        template: read_template(folder, &settings)?,
        bos: named("bos_token"),
        always_bos: settings.optional("add_bos_token")?.unwrap_or(false),
        stops: spellings.stops(named("eos_token")),
        alphabet,
        splits,
        tokens,
    })
}

fn read_template(folder: &Path, settings: &Fields) -> Result<String, Fault> {
    let inline = match settings.0.get("chat_template") {
        Some(Value::Array(named)) => {
            named.iter().find(|one| one["name"] == "default").map(|one| &one["template"])
        }
        other => other,
    };
    read_text(folder, TEMPLATE)?
        .or(inline.and_then(Value::as_str).map(String::from))
        .ok_or_else(no_template)
}

fn pre_tokenizer(tokenizer: &Value) -> Result<(Alphabet, Vec<String>), Fault> {
    let stages = |stage: &Value, list| {
        stage[list].as_array().cloned().unwrap_or_else(|| vec![stage.clone()])
    };
    let mut leading_space = stages(&tokenizer["normalizer"], "normalizers")
        .iter()
        .any(|stage| stage["type"] == "Prepend");
    let (mut bytes, mut splits) = (false, Vec::new());
    for stage in stages(&tokenizer["pre_tokenizer"], "pretokenizers") {
        match (stage["type"].as_str(), stage["pattern"]["Regex"].as_str()) {
            (None, _) => {}
            (Some("Split"), Some(pattern)) if stage["behavior"] == "Isolated" => {
                splits.push(pattern.to_owned())
            }
            (Some("Digits"), _) => splits
                .push(if stage["individual_digits"] == true { r"\p{N}" } else { r"\p{N}+" }.into()),
            (Some("ByteLevel"), _) => {
                bytes = true;
                splits.extend((stage["use_regex"] != false).then(|| GPT2_SPLIT.into()));
            }
            (Some("Metaspace"), _) => leading_space = stage["prepend_scheme"] != "never",
            (Some(kind), _) => {
                return Err(Fault::Unsupported(format!("the pre-tokenizer {kind:?}")));
            }
        }
    }
    let alphabet = if bytes { Alphabet::Bytes } else { Alphabet::Characters { leading_space } };
    Ok((alphabet, splits))
}
