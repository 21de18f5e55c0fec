//! The reply's text, handed over in whole characters as it becomes certain.

use std::ops::ControlFlow;

use memchr::memmem;

use crate::Error;

pub struct Output<'a> {
    stops: Vec<&'a str>,
    listen: &'a mut dyn FnMut(&str) -> ControlFlow<()>,
    sent: String,
    /// Bytes that may yet turn out to begin a stop text, or are only part of a character.
    held: Vec<u8>,
    pub stopped: bool,
}

impl<'a> Output<'a> {
    pub fn new(stops: &'a [String], listen: &'a mut dyn FnMut(&str) -> ControlFlow<()>) -> Self {
        let stops = stops.iter().map(String::as_str).filter(|stop| !stop.is_empty()).collect();
        Self { stops, listen, sent: String::new(), held: Vec::new(), stopped: false }
    }

    pub fn push(&mut self, bytes: &[u8]) {
        if !self.stopped {
            self.held.extend_from_slice(bytes);
        }
        if let Some(at) =
            self.stops.iter().filter_map(|stop| memmem::find(&self.held, stop.as_bytes())).min()
        {
            self.held.truncate(at);
            self.stopped = true;
        }
    }

    pub fn flush(&mut self) -> Result<(), Error> {
        let doubtful = self.stops.iter().map(|stop| stop.len() - 1).max().unwrap_or(0);
        let certain = &self.held[..self.held.len().saturating_sub(doubtful)];
        let unfinished = certain.utf8_chunks().last().map_or(0, |chunk| chunk.invalid().len());
        self.send(certain.len() - unfinished)
    }

    pub fn finish(mut self) -> Result<String, Error> {
        self.send(self.held.len()).map(|()| self.sent)
    }

    fn send(&mut self, length: usize) -> Result<(), Error> {
        let start = self.sent.len();
        self.sent += &String::from_utf8_lossy(self.held.drain(..length).as_slice());
        (self.listen)(&self.sent[start..]).continue_value().ok_or(Error::Cancelled)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_are_whole_characters_and_end_before_a_stop() {
        let (stops, mut heard) = (["END".to_owned()], String::new());
        let mut listen = |piece: &str| {
            heard += piece;
            ControlFlow::Continue(())
        };
        let mut output = Output::new(&stops, &mut listen);
        for byte in "北京 EN éEND more".bytes() {
            output.push(&[byte]);
            output.flush().unwrap();
        }
        assert_eq!(output.finish().unwrap(), "北京 EN é");
        assert_eq!(heard, "北京 EN é");
    }
}
