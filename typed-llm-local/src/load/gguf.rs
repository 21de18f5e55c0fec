//! The GGUF container: metadata and tensors. Every length in it is checked against the file's.

use std::collections::HashMap;

use serde_json::{Map, Value};

use super::Tensor;
use super::blocks::Encoding;
use crate::error::Fault;

pub struct Gguf<'a> {
    pub metadata: Map<String, Value>,
    entries: Vec<Entry>,
    data: &'a [u8],
}

struct Entry {
    name: String,
    shape: Vec<usize>,
    kind: u32,
    offset: usize,
}

impl<'a> Gguf<'a> {
    pub fn parse(file: &'a [u8]) -> Result<Self, Fault> {
        let mut reader = Reader(
            file.strip_prefix(b"GGUF").ok_or_else(|| Fault::damaged("it is not a GGUF file"))?,
        );
        let version = reader.u32()?;
        if !(2..=3).contains(&version) {
            return Err(Fault::Unsupported(format!("GGUF version {version}")));
        }
        let (tensors, pairs) = (reader.size()?, reader.size()?);
        let metadata: Map<_, _> = (0..pairs).map(|_| reader.pair()).collect::<Result<_, _>>()?;
        let entries = (0..tensors).map(|_| reader.entry()).collect::<Result<_, _>>()?;
        let alignment = metadata.get("general.alignment").and_then(Value::as_u64).unwrap_or(32);
        let start = (file.len() - reader.0.len()).checked_next_multiple_of(alignment as usize);
        Ok(Self {
            metadata,
            entries,
            data: start.and_then(|start| file.get(start..)).unwrap_or_default(),
        })
    }

    pub fn tensors(&self) -> Result<HashMap<String, Tensor<'a>>, Fault> {
        let tensor = |Entry { name, shape, kind, offset }: &Entry| {
            let encoding = Encoding::from_ggml(*kind).ok_or_else(|| {
                Fault::Unsupported(format!(
                    "weights of GGML type {kind} (Q8_0 and the K-quants are supported)"
                ))
            })?;
            let values = shape.iter().try_fold(1usize, |product, &size| product.checked_mul(size));
            let data =
                values.and_then(|values| self.data.get(*offset..)?.get(..encoding.bytes(values)?));
            let data = data.ok_or_else(|| {
                Fault::damaged(format!("the file ends before its tensor {name:?} does"))
            })?;
            Ok((name.clone(), Tensor { shape: shape.clone(), encoding, data }))
        };
        self.entries.iter().map(tensor).collect()
    }
}

struct Reader<'a>(&'a [u8]);

fn cut_short() -> Fault {
    Fault::damaged("the file ends inside its header")
}

impl Reader<'_> {
    fn take<const N: usize>(&mut self) -> Result<[u8; N], Fault> {
        let (bytes, rest) = self.0.split_first_chunk().ok_or_else(cut_short)?;
        self.0 = rest;
        Ok(*bytes)
    }

    fn u32(&mut self) -> Result<u32, Fault> {
        self.take().map(u32::from_le_bytes)
    }

    fn size(&mut self) -> Result<usize, Fault> {
        u64::from_le_bytes(self.take()?).try_into().map_err(|_| cut_short())
    }

    fn string(&mut self) -> Result<String, Fault> {
        let length = self.size()?;
        let bytes = self.0.split_off(..length).ok_or_else(cut_short)?;
        Ok(String::from_utf8_lossy(bytes).into_owned())
    }

    fn pair(&mut self) -> Result<(String, Value), Fault> {
        const ARRAY: u32 = 9;
        let key = self.string()?;
        match self.u32()? {
            ARRAY => {
                let (kind, length) = (self.u32()?, self.size()?);
                if length > self.0.len().min(1 << 22) {
                    return Err(cut_short());
                }
                Ok((key, (0..length).map(|_| self.scalar(kind)).collect::<Result<_, _>>()?))
            }
            kind => Ok((key, self.scalar(kind)?)),
        }
    }

    fn scalar(&mut self, kind: u32) -> Result<Value, Fault> {
        Ok(match kind {
            0 => u8::from_le_bytes(self.take()?).into(),
            1 => i8::from_le_bytes(self.take()?).into(),
            2 => u16::from_le_bytes(self.take()?).into(),
            3 => i16::from_le_bytes(self.take()?).into(),
            4 => self.u32()?.into(),
            5 => i32::from_le_bytes(self.take()?).into(),
            6 => f32::from_le_bytes(self.take()?).into(),
            7 => (self.take()? != [0]).into(),
            8 => self.string()?.into(),
            10 => u64::from_le_bytes(self.take()?).into(),
            11 => i64::from_le_bytes(self.take()?).into(),
            12 => f64::from_le_bytes(self.take()?).into(),
            _ => {
                return Err(Fault::damaged(format!(
                    "its header has a value of the unknown type {kind}"
                )));
            }
        })
    }

    fn entry(&mut self) -> Result<Entry, Fault> {
        let name = self.string()?;
        let dimensions = self.u32()?;
        if dimensions > 4 {
            return Err(Fault::damaged(format!("a tensor has {dimensions} dimensions")));
        }
        let mut shape = (0..dimensions).map(|_| self.size()).collect::<Result<Vec<_>, _>>()?;
        shape.reverse();
        Ok(Entry { name, shape, kind: self.u32()?, offset: self.size()? })
    }
}
