//! What each *site* has used of a hub. A site is an IPv4 address, or the first 48 bits of an IPv6 one.

use std::{collections::HashMap, net::IpAddr};

use super::HubRefusal;
use crate::{
    time::{Micros, SECOND},
    token_bucket::TokenBucket,
};

const MAX_SITES: usize = 1 << 17;
/// A site can try 20 wrong codes, and then one in every 10 s.
const MISS_COST: usize = 10;
const MISS_BURST: usize = 20 * MISS_COST;
/// By then a site's rate limits have recovered, so it can be forgotten.
const KEPT_FOR: Micros = MISS_BURST as Micros * SECOND;

pub struct Site {
    pub clients: usize,
    pub matches: usize,
    requests: TokenBucket,
    misses: TokenBucket,
    used_at: Micros,
}

pub struct Sites {
    by_address: HashMap<IpAddr, Site>,
    /// The most clients and the most matches of one site. Its rate of requests grows with that.
    pub share: usize,
}

impl Sites {
    pub fn new(share: usize) -> Self {
        Self { by_address: HashMap::new(), share }
    }

    pub fn get(&mut self, now: Micros, address: IpAddr) -> Result<&mut Site, HubRefusal> {
        if self.by_address.len() >= MAX_SITES && !self.by_address.contains_key(&address) {
            return Err(HubRefusal::Full);
        }
        let (requests, misses) =
            (TokenBucket::new(16 * self.share.max(64), self.share.max(64) / 2), TokenBucket::new(MISS_BURST, 1));
        let site =
            self.by_address.entry(address).or_insert(Site { clients: 0, matches: 0, requests, misses, used_at: now });
        site.used_at = now;
        Ok(site)
    }

    pub fn charge(&mut self, now: Micros, address: IpAddr, cost: usize) -> Result<(), HubRefusal> {
        self.get(now, address)?.requests.take(now, cost).then_some(()).ok_or(HubRefusal::TooFast)
    }

    /// Lets the site learn whether a code is right. One that is out of tries learns nothing, not even of a right code.
    pub fn try_code(&mut self, now: Micros, address: IpAddr, is_right: bool) -> Result<(), HubRefusal> {
        let misses = &mut self.get(now, address)?.misses;
        let may_try = if is_right { misses.clone().take(now, MISS_COST) } else { misses.take(now, MISS_COST) };
        may_try.then_some(()).ok_or(HubRefusal::TooFast)
    }

    pub fn sweep(&mut self, now: Micros) {
        self.by_address.retain(|_, site| site.clients > 0 || now - site.used_at < KEPT_FOR);
    }
}
