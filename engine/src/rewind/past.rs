//! Queries on one moment of a history: what was in a slot, on a ray or near a point.

use super::{History, Hitbox, Outline, Ray, Time, frame::Frame, hitbox::Row};
use crate::{
    TurnNumber,
    math::{Fx, Vec2},
};

/// One moment of a [`History`], to be read and never changed.
///
/// Between two turns, what only moved is interpolated. What had a break in that turn is as it was at the turn's end,
/// which is also how a renderer shows it.
#[derive(Clone, Copy, Debug)]
pub struct Past<'a> {
    history: &'a History,
    time: Time,
    /// The turns since `time` and the one that it is in, newest first.
    frames: &'a [Frame],
    grain: u32,
}

/// A hitbox at a past moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sample {
    /// Its slot.
    pub slot: usize,
    /// What was there.
    pub hitbox: Hitbox,
    /// The two records that it lies between. They are the same if nothing was interpolated.
    pub turns: [TurnNumber; 2],
}

/// What a ray met.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Contact {
    /// How far along the ray.
    pub distance: Fx,
    /// The hitbox that the ray met.
    pub sample: Sample,
}

impl<'a> Past<'a> {
    /// A view of `time`, which must be within the history.
    pub(super) fn new(history: &'a History, time: Time) -> Self {
        let frames = &history.frames[..(history.turns().end() - time.turn) as usize];
        Self { history, time, frames, grain: history.settings.grain() }
    }

    /// The moment that it shows.
    pub fn time(&self) -> Time {
        self.time
    }

    /// What was in a slot.
    pub fn sample(&self, slot: usize) -> Option<Sample> {
        let present = (slot < self.history.present.len()).then(|| self.history.present.row(slot))?;
        let undo = |row: Row, frame: &Frame| frame.undo(slot, row, self.grain);
        let (start, end) = (self.time.turn, self.time.ceil());
        let (row, turns) = match self.frames.split_last().filter(|_| start < end) {
            None => (self.frames.iter().fold(present, undo), [start; 2]),
            Some((frame, later)) => match later.iter().fold(present, undo) {
                after if frame.before_break(slot).is_some() => (after, [end; 2]),
                after => {
                    let (from, share) =
                        (undo(after, frame).centre(), Fx::from_bits(i32::from(self.time.fraction) << 8));
                    (after.moved_to(from + (after.centre() - from) * share), [start, end])
                }
            },
        };
        Some(Sample { slot, hitbox: row.hitbox()?, turns })
    }

    /// The first hitbox on a ray for which `stops` holds. Of two at one distance, it is the one in the lower slot.
    pub fn cast(&self, ray: &Ray, stops: impl Fn(&Hitbox) -> bool) -> Option<Contact> {
        let mut first: Option<Contact> = None;
        self.visit_near(ray, 0, |sample| {
            if let Some(distance) = ray.meets(sample.hitbox.centre, sample.hitbox.outline)
                && first.is_none_or(|first| (distance, sample.slot) < (first.distance, first.sample.slot))
                && stops(&sample.hitbox)
            {
                first = Some(Contact { distance, sample });
            }
        });
        first
    }

    /// The hitboxes that reach within `radius` of a point, in slot order: for a blast or a swing.
    pub fn within(&self, point: Vec2, radius: Fx) -> Vec<Sample> {
        let mut found = Vec::new();
        self.visit_near(&Ray::between(point, point), radius.to_bits().max(0).into(), |sample| {
            found.extend(reaches(sample.hitbox.outline, point - sample.hitbox.centre, radius).then_some(sample));
        });
        #[expect(clippy::disallowed_methods, reason = "samples of one slot are equal")]
        found.sort_unstable_by_key(|sample| sample.slot);
        found.dedup();
        found
    }

    /// Whatever was near the ray then has only taken steps since, and so is still near it. Or else it has had a break,
    /// and was near it just before its first.
    fn visit_near(&self, ray: &Ray, margin: i64, mut visit: impl FnMut(Sample)) {
        let drift: i64 = self.frames.iter().map(|frame| i64::from(frame.longest_step()) << self.grain).sum();
        let mut consider = |slot: usize, row: Row| {
            if !row.is_empty()
                && ray.may_pass(row.centre(), margin + drift + row.extent())
                && let Some(sample) = self.sample(slot)
            {
                visit(sample);
            }
        };
        self.history.index.visit_near(ray, margin + drift, |slot| consider(slot, self.history.present.row(slot)));
        for frame in self.frames.iter() {
            frame.visit_breaks(ray, margin + drift, &mut consider);
        }
    }
}

/// Whether an outline comes within `distance` of the point at `offset` from its centre.
fn reaches(outline: Outline, offset: Vec2, distance: Fx) -> bool {
    match outline.radius() {
        Some(radius) => distance >= Fx::ZERO && offset.is_within(radius + distance),
        None => {
            let gap = Vec2::new(offset.x.abs(), offset.y.abs()) - outline.half_size();
            Vec2::new(gap.x.max(Fx::ZERO), gap.y.max(Fx::ZERO)).is_within(distance)
        }
    }
}

impl History {
    /// A read-only view of one moment. Nothing is extrapolated: a time outside the history means its nearer end.
    pub fn at(&self, time: Time) -> Past<'_> {
        let (oldest, now) = self.turns().into_inner();
        Past::new(self, time.clamp(Time::at(oldest), Time::at(now)))
    }

    /// The view of the last record.
    pub fn present(&self) -> Past<'_> {
        self.at(Time::at(*self.turns().end()))
    }
}
