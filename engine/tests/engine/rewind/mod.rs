mod claims;
mod history;
mod rays;
