//! Finding a model, and converting it once into a file that later runs only map.

mod blocks;
mod fields;
mod folder;
mod gguf;
mod gguf_model;
mod hub;
mod packed;

use std::collections::HashMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use indicatif::{ProgressBar, ProgressStyle};
use memmap2::Mmap;

use self::blocks::Encoding;
use self::hub::Repository;
use crate::Error;
use crate::error::Fault;
use crate::net::{Config, Network};
use crate::text::TextSpec;

/// A model as its maker published it.
struct Original<'a> {
    config: Config,
    text: TextSpec,
    /// By GGUF name.
    tensors: HashMap<String, Tensor<'a>>,
}

struct Tensor<'a> {
    /// Rows first.
    shape: Vec<usize>,
    encoding: Encoding,
    data: &'a [u8],
}

#[derive(Clone, Debug)]
enum Place {
    Disk(PathBuf),
    Hub(Repository),
}

/// Where a model comes from, and where its converted weights are kept.
#[derive(Clone, Debug)]
pub struct Source {
    name: String,
    place: Place,
    cache: PathBuf,
}

impl Source {
    /// Reads `name` as the path of a GGUF file or of a folder of safetensors, and otherwise as
    /// `OWNER/NAME` or `OWNER/NAME/FILE.gguf` on the Hugging Face hub. Nothing is loaded yet.
    pub fn new(name: &str) -> Result<Self, Error> {
        let path = name.strip_prefix("~/").map_or_else(|| name.into(), |rest| home().join(rest));
        let place = match path.canonicalize() {
            Ok(path) => Place::Disk(path),
            Err(_) => {
                Place::Hub(Repository::parse(name).ok_or_else(|| Error::NotFound(name.into()))?)
            }
        };
        let cache = variable("TYPED_LLM_CACHE")
            .map_or_else(|| user_cache().join("typed-llm"), PathBuf::from);
        Ok(Self { name: name.into(), place, cache })
    }

    /// The name as it was given.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn load(&self) -> Result<(Network, TextSpec), Fault> {
        let target = self.cache.join(self.cache_name()?);
        if let Some(model) = packed::open(&target) {
            return Ok(model);
        }
        fs::create_dir_all(&self.cache).map_err(Error::file(&self.cache))?;
        let lock_path = target.with_extension("lock");
        let lock = File::create(&lock_path).map_err(Error::file(&lock_path))?;
        lock.lock().map_err(Error::file(&lock_path))?;
        if let Some(model) = packed::open(&target) {
            return Ok(model);
        }

        match &self.place {
            Place::Disk(path) => convert(path, &target)?,
            Place::Hub(repository) => {
                let downloads = target.with_extension("download");
                let converted =
                    repository.fetch(&downloads).and_then(|path| convert(&path, &target));
                // After a broken connection or a full disk, the next try starts from what is here.
                if !matches!(converted, Err(Fault::Download(_) | Fault::Other(_))) {
                    fs::remove_dir_all(downloads).ok();
                }
                converted?;
            }
        }
        packed::open(&target)
            .ok_or_else(|| Fault::damaged(format!("{} cannot be read back", target.display())))
    }

    /// A name that changes when a file on disk does.
    fn cache_name(&self) -> Result<String, Error> {
        let mut identity = self.name.clone();
        if let Place::Disk(path) = &self.place {
            let entries = fs::read_dir(path).into_iter().flatten().flatten();
            let mut files: Vec<_> =
                entries.map(|entry| entry.path()).chain([path.clone()]).collect();
            files.retain(|file| file.is_file());
            files.sort();
            identity = path.display().to_string();
            for file in files {
                let metadata = fs::metadata(&file).map_err(Error::file(&file))?;
                let modified =
                    metadata.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
                identity +=
                    &format!(" {} {}", metadata.len(), modified.unwrap_or_default().as_nanos());
            }
        }
        let last = self.name.rsplit(['/', '\\']).find(|part| !part.is_empty()).unwrap_or_default();
        let readable: String = last
            .chars()
            .filter(|c| c.is_ascii_alphanumeric() || "-_.".contains(*c))
            .take(80)
            .collect();
        Ok(format!("{readable}-{}.v{}.weights", fingerprint(&identity), packed::VERSION))
    }
}

fn convert(path: &Path, target: &Path) -> Result<(), Fault> {
    if path.is_dir() {
        let shards = folder::shard_names(path)?
            .iter()
            .map(|name| map(&path.join(name)))
            .collect::<Result<Vec<_>, _>>()?;
        packed::write(folder::read(path, &shards)?, &shards, target)
    } else {
        let file = [map(path)?];
        packed::write(gguf_model::read(&file[0])?, &file, target)
    }
}

#[allow(unsafe_code)]
fn map(path: &Path) -> Result<Mmap, Error> {
    let file = File::open(path).map_err(Error::file(path))?;
    // SAFETY: a mapping is sound while nobody writes to the file. Ours are only ever replaced by
    // renaming, and a user's is mapped just while it is converted.
    unsafe { Mmap::map(&file) }.map_err(Error::file(path))
}

fn fingerprint(text: &str) -> String {
    let digest = ring::digest::digest(&ring::digest::SHA256, text.as_bytes());
    digest.as_ref()[..8].iter().map(|byte| format!("{byte:02x}")).collect()
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

fn home() -> PathBuf {
    std::env::home_dir().unwrap_or_default()
}

fn user_cache() -> PathBuf {
    variable("XDG_CACHE_HOME").map_or_else(|| home().join(".cache"), PathBuf::from)
}

/// A bar on stderr, which is hidden when that is no terminal.
fn progress(bytes: u64) -> ProgressBar {
    let style = ProgressStyle::with_template(
        "{wide_bar} {decimal_bytes}/{decimal_total_bytes}, {eta} left",
    );
    ProgressBar::new(bytes).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}
