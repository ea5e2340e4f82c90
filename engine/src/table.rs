//! The `table!` macro, which declares a struct of columns and the struct of one of its rows.

/// Declares a list of rows that is stored as one [`Column`](crate::Column) for each field, and so is hashed at a
/// column's speed. It needs at least two fields, and the calling crate must depend on `serde`.
///
/// The table has the methods `len`, `row`, `put`, `truncate` and `columns_match`. Call the last in
/// [`Game::check`](crate::Game::check), because a table that was read from bytes may have columns of different lengths.
///
/// ```
/// phalanx_engine::table! {
///     Coins of Coin { x: i32, value: u8, }
/// }
///
/// let mut coins = Coins::default();
/// coins.put(coins.len(), Coin { x: 4, value: 10 });
/// assert_eq!((coins.row(0).x, coins.value[0]), (4, 10));
/// ```
#[macro_export]
macro_rules! table {
    ($(#[$table_doc:meta])* $visibility:vis $table:ident of $row:ident { $first:ident: $first_type:ty, $($(#[$doc:meta])* $name:ident: $type:ty,)* }) => {
        $(#[$table_doc])*
        #[derive(Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        $visibility struct $table {
            pub $first: $crate::Column<$first_type>,
            $($(#[$doc])* pub $name: $crate::Column<$type>,)*
        }

        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        $visibility struct $row {
            pub $first: $first_type,
            $(pub $name: $type,)*
        }

        impl Clone for $table {
            fn clone(&self) -> Self {
                Self { $first: self.$first.clone(), $($name: self.$name.clone(),)* }
            }

            fn clone_from(&mut self, source: &Self) {
                self.$first.clone_from(&source.$first);
                $(self.$name.clone_from(&source.$name);)*
            }
        }

        impl $table {
            #[inline]
            pub fn len(&self) -> usize {
                self.$first.len()
            }

            pub fn columns_match(&self) -> bool {
                $(self.$name.len() == self.len())&&*
            }

            #[inline]
            pub fn row(&self, index: usize) -> $row {
                $row { $first: self.$first[index], $($name: self.$name[index],)* }
            }

            /// Replaces a row, or adds one if `index` is the length.
            #[inline]
            pub fn put(&mut self, index: usize, row: $row) {
                if index == self.len() {
                    self.$first.push(row.$first);
                    $(self.$name.push(row.$name);)*
                } else {
                    self.$first[index] = row.$first;
                    $(self.$name[index] = row.$name;)*
                }
            }

            pub fn truncate(&mut self, rows: usize) {
                self.$first.truncate(rows);
                $(self.$name.truncate(rows);)*
            }
        }
    };
}
