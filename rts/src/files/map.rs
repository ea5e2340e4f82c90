//! Reads and writes maps in the Moving AI text format.

use phalanx_engine::wire::BARE_CR_MESSAGE;

use super::error::FileError;
use crate::map::{Cell, MAX_MAP_SIDE, Map};

impl Map {
    /// Reads a map in the Moving AI format: the lines `type octile`, `height H`, `width W` and `map`, then H rows.
    ///
    /// `.`, `G` and `S` are ground; `@`, `O`, `T` and `W` are walls. Letter case, blank lines and spaces around a line
    /// do not matter.
    pub fn from_moving_ai(text: &str) -> Result<Self, FileError> {
        let text = text.trim_start_matches('\u{feff}');
        let last_line = text.lines().count().max(1);
        let mut lines = (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty());
        let mut map = read_header(&mut lines, last_line)?;
        let (width, height) = (map.width(), map.height());
        for y in 0..height {
            let missing = || FileError::new(last_line, format!("the map ends after {y} of its {height} rows"));
            let (number, row) = lines.next().ok_or_else(missing)?;
            for (x, symbol) in row.chars().enumerate().take(width as usize) {
                match symbol.to_ascii_uppercase() {
                    '.' | 'G' | 'S' => {}
                    '@' | 'O' | 'T' | 'W' => map.set_walkable(Cell::new(x as i32, y as i32), false),
                    _ => {
                        let cause = format!("{symbol:?} in column {} is neither ground (.GS) nor wall (@OTW)", x + 1);
                        return Err(FileError::new(number, cause));
                    }
                }
            }
            if row.len() != width as usize {
                let cells = row.chars().count();
                return Err(FileError::new(number, format!("this row has {cells} cells, but the width is {width}")));
            }
        }
        match lines.next() {
            Some((number, _)) => Err(FileError::new(number, format!("there are more rows than the height, {height}"))),
            None => Ok(map),
        }
    }

    /// The map in the Moving AI format.
    pub fn to_moving_ai(&self) -> String {
        let mut text = format!("type octile\nheight {}\nwidth {}\nmap\n", self.height(), self.width());
        for y in 0..self.height() as i32 {
            text.extend((0..self.width() as i32).map(|x| if self.is_walkable(Cell::new(x, y)) { '.' } else { '@' }));
            text.push('\n');
        }
        text
    }
}

fn read_header<'a>(lines: impl Iterator<Item = (usize, &'a str)>, last_line: usize) -> Result<Map, FileError> {
    let (mut width, mut height) = (None, None);
    for (number, line) in lines {
        let refuse = |cause: String| FileError::new(number, cause);
        let side = |name: &str, earlier: Option<u32>, value: &str| {
            let side = value.strip_suffix(".0").unwrap_or(value).parse().ok();
            match side.filter(|side| (1..=MAX_MAP_SIDE).contains(side)) {
                _ if earlier.is_some() => Err(refuse(format!("the {name} is given twice"))),
                None => Err(refuse(format!("the {name} must be from 1 to {MAX_MAP_SIDE}, not {}", excerpt(value)))),
                side => Ok(side),
            }
        };
        match line.to_ascii_lowercase().split_whitespace().take(3).collect::<Vec<_>>()[..] {
            ["type", "octile"] => {}
            ["height", value] => height = side("height", height, value)?,
            ["width", value] => width = side("width", width, value)?,
            ["map"] => {
                let missing = |name: &str| refuse(format!("the {name} must be given before `map`"));
                let (width, height) =
                    (width.ok_or_else(|| missing("width"))?, height.ok_or_else(|| missing("height"))?);
                return Map::open(width, height).map_err(|error| refuse(error.to_string()));
            }
            _ if line.contains('\r') => return Err(refuse(BARE_CR_MESSAGE.into())),
            _ => {
                let expected = "expected `type octile`, `height H`, `width W` or `map`";
                return Err(refuse(format!("{expected}, not {}", excerpt(line))));
            }
        }
    }
    Err(FileError::new(last_line, "the file ends before the line `map`"))
}

fn excerpt(text: &str) -> String {
    format!("{:?}", text.chars().take(40).collect::<String>())
}
