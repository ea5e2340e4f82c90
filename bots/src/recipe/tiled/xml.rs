//! Prepares the XML of a map, a tileset or a template for the `tiled` crate.
//!
//! That crate trusts its input: it inflates data without a limit, panics on a layer with too few tiles, and allocates whatever
//! a tileset asks for. It also lacks the XML encoding of layers, and keeps the flag of a hexagonal rotation in a tile's id. So
//! this checks the sizes, and hands every layer on as CSV without flags. A flipped tile has the properties of the plain one.

use std::{fmt::Write, io::Read};

use base64::{Engine, engine::general_purpose::STANDARD};
use phalanx_rts::{FileError, MAX_MAP_SIDE};
use quick_xml::{
    Reader,
    events::{BytesStart, Event},
};

/// The most cells in all tile layers together: four layers of the largest map.
const MAX_CELLS: u64 = 1 << 26;
/// The most tiles in all tilesets of one file.
const MAX_TILES: u64 = 1 << 20;
const MAX_DEPTH: usize = 64;
/// The bits of a tile's id below its four flags.
const ID_BITS: u32 = u32::MAX >> 4;

fn attribute(tag: &BytesStart<'_>, name: &str) -> Result<Option<String>, String> {
    let found = tag.try_get_attribute(name).map_err(|error| error.to_string())?;
    found.map(|it| it.unescape_value().map(Into::into).map_err(|error| error.to_string())).transpose()
}

fn number(tag: &BytesStart<'_>, name: &str) -> Result<u64, String> {
    let text = attribute(tag, name)?.unwrap_or("0".into());
    text.trim()
        .parse::<u32>()
        .map(u64::from)
        .map_err(|_| format!("`{name}` must be a whole number, not {:?}", format!("{text:.40}")))
}

#[derive(Default)]
struct Checker {
    has_element: bool,
    depth: usize,
    map_size: [u64; 2],
    cells: u64,
    tiles: u64,
    /// The name of the layer that is being read.
    layer: String,
}

pub fn normalise(text: &str) -> Result<String, FileError> {
    let (mut reader, mut checker, mut out, mut copied) = (Reader::from_str(text), Checker::default(), String::new(), 0);
    loop {
        let start = reader.buffer_position();
        let fault = |cause: String| FileError::at_offset(text.as_bytes(), start, cause);
        let event = reader.read_event().map_err(|error| fault(format!("this is not well-formed XML: {error}")))?;
        match &event {
            Event::Eof if checker.depth > 0 => return Err(fault("the file is cut short".into())),
            Event::Eof if !checker.has_element => {
                return Err(FileError::new(1, "there is no XML in it: save it from Tiled as .tmx, .tsx or .tx"));
            }
            Event::Eof => return Ok(out + &text[copied..]),
            Event::Start(tag) | Event::Empty(tag) if tag.name().as_ref() == b"data" && !checker.layer.is_empty() => {
                let content = matches!(event, Event::Start(_)).then(|| reader.read_text(tag.name())).transpose();
                let content = content.map_err(|error| error.to_string());
                let csv = content.and_then(|it| checker.tiles_as_csv(tag, &it.unwrap_or_default()));
                let csv = csv.map_err(|cause| fault(format!("the layer {}: {cause}", checker.layer)))?;
                write!(out, "{}<data encoding=\"csv\">{csv}</data>", &text[copied..start])
                    .expect("a string takes any text");
                (copied, checker.layer) = (reader.buffer_position(), String::new());
            }
            Event::Start(tag) | Event::Empty(tag) => {
                checker.has_element = true;
                checker.depth += usize::from(matches!(event, Event::Start(_)));
                checker.check(tag).map_err(fault)?;
            }
            Event::End(tag) if tag.name().as_ref() == b"layer" && !checker.layer.is_empty() => {
                return Err(fault(format!("the layer {} has no data", checker.layer)));
            }
            Event::End(_) => checker.depth = checker.depth.saturating_sub(1),
            _ => {}
        }
    }
}

impl Checker {
    fn check(&mut self, tag: &BytesStart<'_>) -> Result<(), String> {
        let size = || Ok::<_, String>([number(tag, "width")?, number(tag, "height")?]);
        match tag.name().as_ref() {
            _ if self.depth > MAX_DEPTH => Err(format!("elements can be nested at most {MAX_DEPTH} deep")),
            b"map" => {
                self.map_size = size()?;
                let ([width, height], orientation) =
                    (self.map_size, attribute(tag, "orientation")?.unwrap_or_default());
                if orientation != "orthogonal" {
                    Err(format!(
                        "the map's orientation is {:?}, and only an orthogonal map can be played",
                        format!("{orientation:.40}")
                    ))
                } else if attribute(tag, "infinite")?.is_some_and(|it| it != "0") {
                    Err("the map is infinite: clear Infinite in the map's properties, so that it has a size".into())
                } else if self.map_size.iter().any(|side| !(1..=MAX_MAP_SIDE.into()).contains(side)) {
                    Err(format!("a map's sides must be from 1 to {MAX_MAP_SIDE}, not {width} x {height}"))
                } else if number(tag, "tilewidth")? == 0 || number(tag, "tileheight")? == 0 {
                    Err("`tilewidth` and `tileheight` must be above 0".into())
                } else {
                    Ok(())
                }
            }
            b"layer" => {
                self.layer = format!("{:?}", format!("{:.64}", attribute(tag, "name")?.unwrap_or_default()));
                self.cells += self.map_size[0] * self.map_size[1];
                match size()? {
                    size if size != self.map_size => {
                        Err(format!("the layer {} has another size than the map", self.layer))
                    }
                    _ if self.cells > MAX_CELLS => {
                        Err(format!("the tile layers can have at most {MAX_CELLS} cells in all"))
                    }
                    _ => Ok(()),
                }
            }
            b"tileset" => {
                self.tiles += number(tag, "tilecount")?;
                if self.tiles > MAX_TILES {
                    Err(format!("tilesets can have at most {MAX_TILES} tiles"))
                } else {
                    Ok(())
                }
            }
            _ => Ok(()),
        }
    }

    fn tiles_as_csv(&self, tag: &BytesStart<'_>, content: &str) -> Result<String, String> {
        let count = self.map_size[0] * self.map_size[1];
        let ids = match attribute(tag, "encoding")?.as_deref() {
            None => from_elements(content)?,
            Some("csv") => {
                let id = |text: &str| {
                    text.trim().parse().map_err(|_| format!("{:?} is not a tile's id", format!("{:.20}", text.trim())))
                };
                content.trim().trim_end_matches(',').split(',').map(id).collect::<Result<_, _>>()?
            }
            Some("base64") => {
                from_base64(content, &attribute(tag, "compression")?.unwrap_or_default(), 4 * (count + 1))?
            }
            Some(other) => return Err(format!("the encoding {:?} is neither csv nor base64", format!("{other:.40}"))),
        };
        if ids.len() as u64 != count {
            let found = if ids.len() as u64 > count { "more".into() } else { ids.len().to_string() };
            return Err(format!("the map has {count} cells, and its data has {found}"));
        }
        let mut csv = String::new();
        for id in ids {
            write!(csv, "{},", id & ID_BITS).expect("a string takes any text");
        }
        csv.pop();
        Ok(csv)
    }
}

fn from_elements(content: &str) -> Result<Vec<u32>, String> {
    let (mut reader, mut ids) = (Reader::from_str(content), Vec::new());
    loop {
        match reader.read_event().map_err(|error| error.to_string())? {
            Event::Start(tag) | Event::Empty(tag) if tag.name().as_ref() == b"tile" => {
                ids.push(number(&tag, "gid")? as u32)
            }
            Event::Eof => return Ok(ids),
            _ => {}
        }
    }
}

/// It stops after `most` bytes.
fn from_base64(content: &str, compression: &str, most: u64) -> Result<Vec<u32>, String> {
    let packed = STANDARD
        .decode(String::from_iter(content.split_whitespace()))
        .map_err(|error| format!("its base64 is damaged: {error}"))?;
    let damaged = |error: std::io::Error| format!("its {compression} data is damaged: {error}");
    let stream: Box<dyn Read> = match compression {
        "" => Box::new(&packed[..]),
        "zlib" => Box::new(flate2::bufread::ZlibDecoder::new(&packed[..])),
        "gzip" => Box::new(flate2::bufread::GzDecoder::new(&packed[..])),
        #[cfg(target_family = "wasm")]
        "zstd" => return Err("a browser cannot read zstd: save the map with another compression".into()),
        #[cfg(not(target_family = "wasm"))]
        "zstd" => Box::new(zstd::Decoder::with_buffer(&packed[..]).map_err(damaged)?),
        other => return Err(format!("the compression {:?} is none of zlib, gzip and zstd", format!("{other:.40}"))),
    };
    let mut bytes = Vec::new();
    stream.take(most).read_to_end(&mut bytes).map_err(damaged)?;
    Ok(bytes.as_chunks().0.iter().map(|id| u32::from_le_bytes(*id)).collect())
}
