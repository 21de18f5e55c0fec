//! Fetching a model's files from the Hugging Face hub.
//!
//! The `hf-hub` crate would bring aws-lc into every build, and starts a broken download afresh.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use indicatif::DecimalBytes;
use reqwest::blocking::{Client, RequestBuilder, Response};
use reqwest::header::{CONTENT_LENGTH, ETAG, RANGE};
use reqwest::{Method, StatusCode};
use rustls_platform_verifier::BuilderVerifierExt;

use super::{fingerprint, folder, progress, user_cache, variable};
use crate::Error;
use crate::error::Fault;

#[derive(Clone, Debug)]
pub struct Repository {
    id: String,
    gguf: Option<String>,
}

impl Repository {
    pub fn parse(name: &str) -> Option<Self> {
        let is_gguf = name.to_ascii_lowercase().ends_with(".gguf");
        let parts: Vec<_> = name
            .split('/')
            .map(|part| folder::is_plain_name(part).then_some(part))
            .collect::<Option<_>>()?;
        match parts[..] {
            [_, _] if !is_gguf => Some(Self { id: name.into(), gguf: None }),
            [owner, model, file] if is_gguf => {
                Some(Self { id: format!("{owner}/{model}"), gguf: Some(file.into()) })
            }
            _ => None,
        }
    }

    /// The model's folder or file: in Hugging Face's own cache if it is there, or else in `downloads`.
    pub fn fetch(&self, downloads: &Path) -> Result<PathBuf, Fault> {
        if let Some(path) = self.already_here() {
            return Ok(path);
        }
        if variable("HF_HUB_OFFLINE")
            .is_some_and(|value| ["1", "on", "true", "yes"].contains(&&*value.to_lowercase()))
        {
            return Err(Fault::Download("it is not cached, and HF_HUB_OFFLINE is set".into()));
        }
        fs::create_dir_all(downloads).map_err(Error::file(downloads))?;
        let download = Download {
            client: client().map_err(|error| failed(&*error))?,
            id: &self.id,
            into: downloads,
        };
        if let Some(file) = &self.gguf {
            download.large([file.clone()])?;
            return Ok(downloads.join(file));
        }

        // The small files come first: they tell whether the large ones are of any use.
        if !download.small(folder::CONFIG)? {
            return Err(Fault::Missing);
        }
        folder::read_config(downloads)?;
        for name in
            [folder::TOKENIZER, folder::TOKENIZER_CONFIG, folder::TEMPLATE, folder::SHARD_INDEX]
        {
            download.small(name)?;
        }
        folder::read_text_spec(downloads)?;
        download.large(folder::shard_names(downloads)?)?;
        Ok(downloads.into())
    }

    fn already_here(&self) -> Option<PathBuf> {
        let hub =
            variable("HF_HUB_CACHE").map_or_else(|| hugging_face_home().join("hub"), PathBuf::from);
        let model = hub.join(format!("models--{}", self.id.replace('/', "--")));
        let snapshot =
            model.join("snapshots").join(fs::read_to_string(model.join("refs/main")).ok()?.trim());
        if let Some(file) = &self.gguf {
            return Some(snapshot.join(file)).filter(|file| file.exists());
        }
        let whole =
            folder::shard_names(&snapshot).ok()?.iter().all(|name| snapshot.join(name).exists())
                && folder::read_config(&snapshot).is_ok()
                && folder::read_text_spec(&snapshot).is_ok();
        whole.then_some(snapshot)
    }
}

fn hugging_face_home() -> PathBuf {
    variable("HF_HOME").map_or_else(|| user_cache().join("huggingface"), PathBuf::from)
}

#[allow(deprecated, reason = "the successor to ring is aws-lc, which needs more than a C compiler")]
fn client() -> Result<Client, Box<dyn std::error::Error>> {
    let tls = rustls::ClientConfig::builder_with_provider(Arc::new(
        rustls::crypto::ring::default_provider(),
    ))
    .with_safe_default_protocol_versions()?
    .with_platform_verifier()?
    .with_no_client_auth();
    // For a blocking client, `timeout` bounds each wait, and not the whole download.
    let patience =
        variable("HF_HUB_DOWNLOAD_TIMEOUT").and_then(|seconds| seconds.parse().ok()).unwrap_or(120);
    let builder = Client::builder()
        .connect_timeout(Duration::from_secs(10))
        .timeout(Duration::from_secs(patience));
    Ok(builder.tls_backend_preconfigured(tls).build()?)
}

fn failed(error: &dyn std::error::Error) -> Fault {
    let cause = std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error);
    Fault::Download(format!("{cause}; check the network and the disk, and run again to continue"))
}

struct Download<'a> {
    client: Client,
    id: &'a str,
    into: &'a Path,
}

impl Download<'_> {
    fn request(&self, method: Method, name: &str) -> RequestBuilder {
        let endpoint = variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into());
        let url = format!("{}/{}/resolve/main/{name}", endpoint.trim_end_matches('/'), self.id);
        let request = self.client.request(method, url);
        match variable("HF_TOKEN")
            .or_else(|| fs::read_to_string(hugging_face_home().join("token")).ok())
        {
            Some(token) => request.bearer_auth(token.trim()),
            None => request,
        }
    }

    /// `None` when the hub does not have the file, or does not say that it has.
    fn send(request: RequestBuilder) -> Result<Option<Response>, Fault> {
        let response = request.send().map_err(|error| failed(&error.without_url()))?;
        match response.status() {
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN | StatusCode::NOT_FOUND => Ok(None),
            _ => {
                response.error_for_status().map(Some).map_err(|error| failed(&error.without_url()))
            }
        }
    }

    /// Whether the hub has the file.
    fn small(&self, name: &str) -> Result<bool, Fault> {
        let Some(response) = Self::send(self.request(Method::GET, name))? else { return Ok(false) };
        let path = self.into.join(name);
        let bytes = response.bytes().map_err(|error| failed(&error.without_url()))?;
        fs::write(&path, bytes).map_err(Error::file(&path))?;
        Ok(true)
    }

    fn large(&self, names: impl IntoIterator<Item = String>) -> Result<(), Fault> {
        let mut files = Vec::new();
        for name in names.into_iter().filter(|name| !self.into.join(name).exists()) {
            let head = Self::send(self.request(Method::HEAD, &name))?.ok_or(Fault::Missing)?;
            let header = |key| {
                head.headers().get(key).and_then(|value| value.to_str().ok()).unwrap_or_default()
            };
            // The name holds the file's version, so that a download never resumes in another.
            let partial = self.into.join(format!("{name}.{}.partial", fingerprint(header(ETAG))));
            files.push((header(CONTENT_LENGTH).parse::<u64>().ok(), name, partial));
        }
        let total = files.iter().filter_map(|file| file.0).sum();
        eprintln!("Downloading {} from Hugging Face, once: {}", self.id, DecimalBytes(total));
        let bar = progress(total);
        for (size, name, partial) in files {
            let mut file = File::options()
                .create(true)
                .append(true)
                .open(&partial)
                .map_err(Error::file(&partial))?;
            let have = file.metadata().map_err(Error::file(&partial))?.len();
            if size != Some(have) {
                let mut request = self.request(Method::GET, &name);
                if have > 0 && Some(have) < size {
                    request = request.header(RANGE, format!("bytes={have}-"));
                }
                let response = Self::send(request)?.ok_or(Fault::Missing)?;
                if response.status() == StatusCode::PARTIAL_CONTENT {
                    bar.inc(have);
                } else {
                    file = File::create(&partial).map_err(Error::file(&partial))?;
                }
                std::io::copy(&mut bar.wrap_read(response), &mut file)
                    .map_err(|error| failed(&error))?;
            }
            file.sync_all()
                .and_then(|()| fs::rename(&partial, self.into.join(name)))
                .map_err(Error::file(&partial))?;
        }
        bar.finish_and_clear();
        Ok(())
    }
}
