//! Builds an ONNX graph one operator at a time. A value is known by its name.

use tract_onnx::pb::attribute_proto::AttributeType;
use tract_onnx::pb::tensor_proto::DataType;
use tract_onnx::pb::tensor_shape_proto::{Dimension, dimension};
use tract_onnx::pb::*;

#[derive(Default)]
pub(super) struct Graph(pub GraphProto);

#[derive(Clone, Copy)]
pub(super) enum Attribute<'a> {
    Int(&'a str, i64),
    Ints(&'a str, &'a [i64]),
}

impl Graph {
    /// Adds an operator with one output.
    pub fn op(&mut self, kind: &str, inputs: &[&str], attributes: &[Attribute]) -> String {
        let name = format!("{kind}_{}", self.0.node.len());
        self.0.node.push(NodeProto {
            op_type: kind.to_owned(),
            input: inputs.iter().map(|&input| input.to_owned()).collect(),
            output: vec![name.clone()],
            name: name.clone(),
            attribute: attributes.iter().map(|&attribute| attribute.into()).collect(),
            ..Default::default()
        });
        name
    }

    pub fn transpose(&mut self, value: &str, order: [i64; 3]) -> String {
        self.op("Transpose", &[value], &[Attribute::Ints("perm", &order)])
    }

    /// Adds `Squeeze`, `Unsqueeze` or `ReduceSum`, which take their axis as an input.
    pub fn along(&mut self, kind: &str, value: &str, axis: i64) -> String {
        let axes = self.constant(&[1], DataType::Int64, axis.to_le_bytes().to_vec());
        self.op(kind, &[value, &axes], &[])
    }

    pub fn concat(&mut self, values: &[String], axis: i64) -> String {
        let values: Vec<&str> = values.iter().map(String::as_str).collect();
        self.op("Concat", &values, &[Attribute::Int("axis", axis)])
    }

    pub fn floats(&mut self, shape: &[usize], values: &[f32]) -> String {
        self.constant(shape, DataType::Float, bytemuck::cast_slice(values).to_vec())
    }

    fn constant(&mut self, shape: &[usize], kind: DataType, raw_data: Vec<u8>) -> String {
        let name = format!("constant_{}", self.0.initializer.len());
        let dims = shape.iter().map(|&size| size as i64).collect();
        self.0.initializer.push(TensorProto {
            name: name.clone(),
            dims,
            data_type: kind.into(),
            raw_data,
            ..Default::default()
        });
        name
    }
}

/// Describes an input or output of shape [batch, `columns`].
pub(super) fn port(name: &str, kind: DataType, columns: dimension::Value) -> ValueInfoProto {
    let dim = [dimension::Value::DimParam("batch".to_owned()), columns];
    let dim = dim.map(|value| Dimension { value: Some(value), ..Default::default() }).into();
    let tensor =
        type_proto::Tensor { elem_type: kind.into(), shape: Some(TensorShapeProto { dim }) };
    let kind =
        TypeProto { value: Some(type_proto::Value::TensorType(tensor)), ..Default::default() };
    ValueInfoProto { name: name.to_owned(), r#type: Some(kind), ..Default::default() }
}

impl From<Attribute<'_>> for AttributeProto {
    fn from(attribute: Attribute) -> Self {
        match attribute {
            Attribute::Int(name, i) => Self {
                name: name.to_owned(),
                r#type: AttributeType::Int.into(),
                i,
                ..Default::default()
            },
            Attribute::Ints(name, ints) => Self {
                name: name.to_owned(),
                r#type: AttributeType::Ints.into(),
                ints: ints.to_vec(),
                ..Default::default()
            },
        }
    }
}
