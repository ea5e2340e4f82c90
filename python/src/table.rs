//! The macro `table!`, which defines a table that grows by rows and reaches Python as a dict of arrays.

/// At this limit, the widest table takes about 1.6 GB.
pub const MAX_ROWS: usize = 50_000_000;

macro_rules! table {
    ($name:ident { $($column:ident: $kind:ty),* }) => {
        #[derive(Default)]
        struct $name {
            rows: usize,
            $($column: Vec<$kind>,)*
        }

        impl $name {
            fn push(&mut self, ($($column,)*): ($($kind,)*)) -> PyResult<()> {
                use $crate::table::MAX_ROWS;
                if self.rows == MAX_ROWS {
                    let cause = format!("that is more than {MAX_ROWS} rows: ask for fewer turns at a time");
                    return Err($crate::errors::invalid(cause));
                }
                self.rows += 1;
                $(self.$column.push($column);)*
                Ok(())
            }
        }

        impl<'py> IntoPyObject<'py> for $name {
            type Target = pyo3::types::PyDict;
            type Output = Bound<'py, Self::Target>;
            type Error = PyErr;

            fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
                let columns = pyo3::types::PyDict::new(py);
                $(columns.set_item(
                    stringify!($column).trim_start_matches("r#"),
                    numpy::PyArray1::from_vec(py, self.$column),
                )?;)*
                Ok(columns)
            }
        }
    };
}

pub(crate) use table;
