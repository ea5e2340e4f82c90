/// Declares a list of rows that is stored as one column for each field, and so is hashed at a column's speed.
macro_rules! table {
    ($(#[$table_doc:meta])* $table:ident of $row:ident { $first:ident: $first_type:ty, $($(#[$doc:meta])* $name:ident: $type:ty,)* }) => {
        $(#[$table_doc])*
        #[derive(Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize, educe::Educe)]
        #[educe(Clone)]
        pub(super) struct $table {
            pub $first: $crate::Column<$first_type>,
            $($(#[$doc])* pub $name: $crate::Column<$type>,)*
        }

        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub(super) struct $row {
            pub $first: $first_type,
            $(pub $name: $type,)*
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

            /// `index` may be one past the end.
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

            #[allow(dead_code, reason = "not every table shrinks")]
            pub fn truncate(&mut self, rows: usize) {
                self.$first.truncate(rows);
                $(self.$name.truncate(rows);)*
            }
        }
    };
}

pub(crate) use table;
