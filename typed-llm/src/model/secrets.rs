//! Keeps keys out of errors and recordings, even when a server echoes them.

use super::ModelError;

/// Shorter secrets are hidden only where they stand alone, so that `x` does not garble a message.
const DISTINCTIVE: usize = 8;

#[derive(Clone, Default)]
pub(crate) struct Secrets(Vec<String>);

impl Secrets {
    pub(super) fn new<'k>(keys: impl Iterator<Item = &'k str>) -> Self {
        let mut secrets = Self::default();
        keys.for_each(|key| secrets.add(key));
        secrets
    }

    /// Adds `key`, also as JSON and URLs may spell it.
    fn add(&mut self, key: &str) {
        let in_url = key.replace('/', "%2F").replace('+', "%2B").replace('=', "%3D");
        let spellings = [key.to_owned(), key.replace('/', r"\/"), in_url];
        self.0.extend(spellings.into_iter().filter(|spelling| !spelling.is_empty()));
        self.0.dedup();
    }

    /// Adds the values of those extra headers whose names suggest a credential.
    pub(crate) fn with_headers(mut self, headers: &[(String, String)]) -> Self {
        for (name, value) in headers {
            if suggests_a_secret(name) {
                // The last word, since `Bearer KEY` is echoed as `KEY`.
                self.add(value.split_whitespace().next_back().unwrap_or_default());
            }
        }
        self
    }

    /// For content, where a placeholder key such as `none` or `ollama` may well be a real word.
    pub(crate) fn hide_distinctive(&self, text: &mut String) {
        for secret in self.0.iter().filter(|secret| secret.len() >= DISTINCTIVE) {
            *text = text.replace(secret, "[redacted]");
            // An excerpt may end inside it.
            if text.contains('…') {
                for start in (DISTINCTIVE..secret.len()).filter_map(|end| secret.get(..end)) {
                    *text = text.replace(&format!("{start}…"), "[redacted]…");
                }
            }
        }
    }

    fn hide(&self, text: &mut String) {
        for secret in &self.0 {
            let mut kept = String::new();
            let mut from = 0;
            for (at, _) in text.match_indices(secret) {
                let end = at + secret.len();
                let joined = text[..at].ends_with(char::is_alphanumeric)
                    || text[end..].starts_with(char::is_alphanumeric);
                if secret.len() >= DISTINCTIVE || !joined {
                    kept.extend([&text[from..at], "[redacted]"]);
                    from = end;
                }
            }
            if from > 0 {
                *text = kept + &text[from..];
            }
        }
    }

    pub(super) fn hide_in(&self, mut error: ModelError) -> ModelError {
        let details = &mut *error.0;
        let others = [&mut details.code, &mut details.generation, &mut details.request_id];
        others.into_iter().flatten().chain([&mut details.message]).for_each(|text| self.hide(text));
        error
    }
}

/// Whether a header or field of this name is likely to hold a credential.
pub(crate) fn suggests_a_secret(name: &str) -> bool {
    let hints = ["auth", "key", "token", "secret", "cookie", "password", "credential"];
    let name = name.to_ascii_lowercase();
    hints.iter().any(|hint| name.contains(hint))
}
