//! The server, the database, reports and merging, driven as a user would drive them.

mod access;
mod durability;
mod files;
mod lesson;
mod merging;
mod models;
mod mqtt;
mod students;
mod support;
