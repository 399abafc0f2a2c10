//! Makes Python's values of reports, numbers and errors.

use ludex::{Diagnostic, Kind, Number, Report, Value};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyKeyboardInterrupt;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;

type Object<'py> = PyResult<Bound<'py, PyAny>>;

/// Something that the package defines in Python. It is looked up once.
macro_rules! defined {
    ($py:expr, $module:literal, $name:literal) => {{
        static FOUND: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
        FOUND.import($py, $module, $name)
    }};
}

/// An `int`, or else a `Fraction`.
pub fn number<'py>(py: Python<'py>, number: &Number) -> Object<'py> {
    let text = number.to_string();
    match text.parse::<i64>() {
        Ok(small) => small.into_bound_py_any(py),
        Err(_) => defined!(py, "ludex._result", "exact")?.call1((text,)),
    }
}

fn value<'py>(py: Python<'py>, given: &Value) -> Object<'py> {
    match given {
        Value::None => Ok(py.None().into_bound(py)),
        Value::Bool(truth) => truth.into_bound_py_any(py),
        Value::Integer(exact) | Value::Fraction(exact) => number(py, exact),
        Value::Decimal(float) | Value::Float(float) => float.into_bound_py_any(py),
        Value::List(items) => {
            items.iter().map(|item| value(py, item)).collect::<PyResult<Vec<_>>>()?.into_bound_py_any(py)
        }
        Value::Record(fields) => defined!(py, "ludex._result", "Record")?.call1((pairs(py, fields)?,)),
        text => text.to_string().into_bound_py_any(py),
    }
}

fn pairs<'a, 'py>(py: Python<'py>, fields: &'a [(String, Value)]) -> PyResult<Vec<(&'a str, Bound<'py, PyAny>)>> {
    fields.iter().map(|(name, field)| Ok((name.as_str(), value(py, field)?))).collect()
}

/// A `ludex.Result`.
pub fn result<'py>(py: Python<'py>, report: &Report) -> Object<'py> {
    defined!(py, "ludex._result", "Result")?.call1((pairs(py, report.fields())?, report.to_string()))
}

/// A `ludex.Diagnostic`.
pub fn diagnostic<'py>(py: Python<'py>, shown: &Diagnostic) -> Object<'py> {
    let kind = match shown.kind() {
        Kind::Warning => "warning",
        Kind::Refuted => "refuted",
        Kind::Limit => "limit",
        _ => "error",
    };
    let file = shown.location().map(|location| location.file());
    let (line, column) = shown.location().map(|location| location.line_and_column()).unzip();
    let notes = pyo3::types::PyTuple::new(py, shown.notes())?;
    let fields = (kind, shown.message(), file, line, column, notes, shown.render(false));
    defined!(py, "ludex._errors", "Diagnostic")?.call1(fields)
}

/// A `ludex.Error`, a `ludex.LimitError` or a `KeyboardInterrupt`.
pub fn raise(py: Python<'_>, error: &ludex::Error) -> PyErr {
    if error.first().kind() == Kind::Interrupted {
        return PyKeyboardInterrupt::new_err(());
    }
    let make = || {
        let diagnostics = error.diagnostics().iter().map(|one| diagnostic(py, one)).collect::<PyResult<Vec<_>>>()?;
        let partial = error.partial().map(|report| result(py, report)).transpose()?;
        defined!(py, "ludex._errors", "error_of")?.call1((diagnostics, partial))
    };
    make().map_or_else(|failure| failure, PyErr::from_value)
}

/// A `ludex.Error` for an argument that makes no sense.
pub fn misuse(py: Python<'_>, message: String) -> PyErr {
    raise(py, &Diagnostic::new(Kind::Error, message).into())
}
