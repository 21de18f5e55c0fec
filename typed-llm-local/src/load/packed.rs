//! The cache's format: the length of a JSON header, that header, and the tensors as the kernels read them.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use bytemuck::Zeroable;
use indicatif::DecimalBytes;
use memmap2::Mmap;
use rayon::prelude::*;

use super::{Original, Tensor, map, progress};
use crate::Error;
use crate::error::Fault;
use crate::net::kernels::{WIDTH, WeightTile};
use crate::net::layout::{Layout, Part};
use crate::net::{Config, Network, in_pool};
use crate::text::{Template, TextSpec, Tokenizer};

/// Part of the file's name, so that another release converts afresh.
pub const VERSION: u32 = 1;

/// Written in pieces of this size, a file can be cached, and so mapped, in huge pages.
const HUGE_PAGE: usize = 2 << 20;

fn tensors_start(header: usize) -> usize {
    (size_of::<u64>() + header).next_multiple_of(align_of::<WeightTile>())
}

/// `None` when the file is missing or not whole, and has to be made again.
pub fn open(path: &Path) -> Option<(Network, TextSpec)> {
    let file = map(path).ok()?;
    let (length, rest) = file.split_first_chunk()?;
    let header = rest.get(..usize::try_from(u64::from_le_bytes(*length)).ok()?)?;
    let (config, text): (Config, TextSpec) = serde_json::from_slice(header).ok()?;
    config.check().ok()?;
    let layout = Layout::new(&config);
    #[cfg(target_os = "linux")]
    file.advise(memmap2::Advice::HugePage).ok();
    (file.len() == tensors_start(header.len()) + layout.bytes)
        .then(|| (Network::new(config, layout, file), text))
}

/// `target` appears whole or not at all. The caller holds its lock.
pub fn write(model: Original, mapped: &[Mmap], target: &Path) -> Result<(), Fault> {
    model.config.check()?;
    let layout = Layout::new(&model.config);
    let tensors =
        layout.parts.iter().map(|part| find(&model, part)).collect::<Result<Vec<_>, _>>()?;
    // Running a network without one of its tensors would give wrong answers, not an error.
    if let Some(name) =
        model.tensors.keys().find(|name| layout.parts.iter().all(|part| part.name != **name))
    {
        return Err(Fault::Unsupported(format!("a tensor {name:?}")));
    }
    Tokenizer::new(&model.text, model.config.vocabulary)?;
    Template::new(&model.text, model.config.vocabulary)?;
    let header = serde_json::to_vec(&(&model.config, &model.text)).map_err(Fault::damaged)?;

    eprintln!(
        "Preparing the model, once: {} in {}",
        DecimalBytes(layout.bytes as u64),
        target.display()
    );
    let partial = target.with_extension("partial");
    let written = (|| {
        let bar = progress(layout.bytes as u64);
        let mut out = BufWriter::with_capacity(HUGE_PAGE, File::create(&partial)?);
        out.write_all(&(header.len() as u64).to_le_bytes())?;
        out.write_all(&header)?;
        out.write_all(&vec![0; tensors_start(header.len()) - size_of::<u64>() - header.len()])?;
        for tensor in tensors {
            write_tensor(tensor, &mut bar.wrap_write(&mut out))?;
            mapped.iter().for_each(release);
        }
        bar.finish_and_clear();
        out.into_inner()?.sync_all()?;
        fs::rename(&partial, target)
    })();
    written.map_err(|cause| {
        fs::remove_file(&partial).ok();
        match cause.kind() {
            io::ErrorKind::InvalidData => Fault::damaged(cause),
            _ => Error::file(&partial)(cause).into(),
        }
    })
}

fn find<'a>(model: &'a Original, part: &Part) -> Result<&'a Tensor<'a>, Fault> {
    let Part { name, rows, columns } = part;
    let tensor = model
        .tensors
        .get(name)
        .ok_or_else(|| Fault::damaged(format!("it has no tensor {name}")))?;
    let shape: Vec<_> = rows.iter().chain([columns]).copied().collect();
    let bytes = tensor.encoding.bytes(*columns).and_then(|row| row.checked_mul(rows.unwrap_or(1)));
    if tensor.shape != shape || bytes != Some(tensor.data.len()) {
        return Err(Fault::damaged(format!(
            "{name} has the shape {:?}, not {shape:?}",
            tensor.shape
        )));
    }
    Ok(tensor)
}

/// Keeps the original's pages from counting towards the process's memory once they are read.
#[allow(unsafe_code)]
fn release(_mapped: &Mmap) {
    #[cfg(unix)]
    // SAFETY: the mapping is read-only and backed by a file, so dropped pages come back unchanged.
    unsafe { _mapped.unchecked_advise(memmap2::UncheckedAdvice::DontNeed) }.ok();
}

fn write_tensor(tensor: &Tensor, out: &mut impl Write) -> io::Result<()> {
    let not_finite =
        || io::Error::new(io::ErrorKind::InvalidData, "a weight is not a finite number");
    let [rows, columns] = tensor.shape[..] else {
        let values = tensor.encoding.floats(tensor.data);
        let finite = values.iter().all(|value| value.is_finite());
        return if finite {
            out.write_all(bytemuck::cast_slice(&values))
        } else {
            Err(not_finite())
        };
    };
    let row_bytes = tensor.data.len() / rows;
    let pack = |band: &[u8]| {
        let mut tiles = vec![WeightTile::zeroed(); columns / WIDTH];
        for (row, data) in band.chunks(row_bytes).enumerate() {
            for (tile, (scale, values)) in tiles.iter_mut().zip(tensor.encoding.q8(data)) {
                scale.is_finite().then(|| tile.set_row(row, scale, &values))?;
            }
        }
        Some(tiles)
    };
    for bands in tensor.data.chunks(row_bytes * WIDTH * 64) {
        let packed: Option<Vec<_>> =
            in_pool(|| bands.par_chunks(row_bytes * WIDTH).map(pack).collect());
        packed
            .ok_or_else(not_finite)?
            .iter()
            .try_for_each(|tiles| out.write_all(bytemuck::cast_slice(tiles)))?;
    }
    Ok(())
}
