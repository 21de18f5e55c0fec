use std::path::{Path, PathBuf};

/// Why a model could not be loaded or could not answer.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The name is neither a path that exists nor a model on the hub.
    #[error(
        "no model `{0}`: give the path of a GGUF file or a folder of safetensors, or a Hugging Face name as \
         OWNER/NAME or OWNER/NAME/FILE.gguf (with HF_TOKEN set, if it is gated or private)"
    )]
    NotFound(String),
    /// The model is of a kind that this crate cannot run.
    #[error(
        "the model `{model}` has {feature}, which the embedded engine does not support; \
         use a Llama, Mistral, Qwen2 or Qwen3 chat model, or serve this one with llama.cpp or Ollama"
    )]
    Unsupported {
        /// The model's name.
        model: String,
        /// What it has.
        feature: String,
    },
    /// The model's files are not what they claim to be.
    #[error("the model `{model}` is damaged: {reason}; download it again")]
    Damaged {
        /// The model's name.
        model: String,
        /// What is wrong.
        reason: String,
    },
    /// The model is not cached, and could not be fetched.
    #[error("cannot download `{model}`: {reason}")]
    Download {
        /// The model's name.
        model: String,
        /// What went wrong, and what to do.
        reason: String,
    },
    /// A file could not be read or written.
    #[error("cannot use {}: {cause} (TYPED_LLM_CACHE chooses where models are kept)", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: std::io::Error,
    },
    /// The prompt leaves no room for a reply.
    #[error(
        "the prompt has at least {tokens} tokens, and the model's context of {context} must hold the reply too; \
         split the input, or use a model with a longer context"
    )]
    ContextLength {
        /// The prompt's length. Counting stops early on a prompt that is far too long.
        tokens: usize,
        /// The model's limit.
        context: usize,
    },
    /// The model's chat template refused the messages.
    #[error("the model's chat template cannot render these messages: {0}")]
    Template(String),
    /// The schema cannot be followed.
    #[error("cannot follow the schema: {0}")]
    Schema(String),
    /// The reply reached a point from which nothing fits the schema.
    #[error("no value that the model can write from this input fits the schema")]
    DeadEnd,
    /// The caller asked to stop.
    #[error("the request was cancelled")]
    Cancelled,
}

impl Error {
    pub(crate) fn file(path: &Path) -> impl Fn(std::io::Error) -> Self {
        move |cause| Self::File { path: path.to_owned(), cause }
    }
}

/// An error in loading, before the model's name is attached.
#[derive(Debug)]
pub(crate) enum Fault {
    Missing,
    Unsupported(String),
    Damaged(String),
    Download(String),
    Other(Error),
}

impl Fault {
    pub fn damaged(reason: impl ToString) -> Self {
        Self::Damaged(reason.to_string())
    }

    pub fn of_model(self, model: &str) -> Error {
        let model = model.to_owned();
        match self {
            Self::Missing => Error::NotFound(model),
            Self::Unsupported(feature) => Error::Unsupported { model, feature },
            Self::Damaged(reason) => Error::Damaged { model, reason },
            Self::Download(reason) => Error::Download { model, reason },
            Self::Other(error) => error,
        }
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Other(error)
    }
}
