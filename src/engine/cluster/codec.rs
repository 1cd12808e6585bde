//! Carries the operator inside a plan, beside Ballista's own nodes.

use std::sync::Arc;

use ballista_core::serde::BallistaPhysicalExtensionCodec;
use datafusion::error::Result;
use datafusion::execution::TaskContext;
use datafusion::physical_plan::ExecutionPlan;
use datafusion_proto::physical_plan::{PhysicalExtensionCodec, PhysicalProtoConverterExtension};
use tracelode_core::Context;

use crate::engine::operator::GroupwiseExec;

/// No protobuf message starts with a zero, so none of Ballista's nodes does.
const MARK: &[u8] = b"\0groupwise ";

#[derive(Debug, Default)]
pub(super) struct Codec(BallistaPhysicalExtensionCodec);

impl PhysicalExtensionCodec for Codec {
    fn try_decode(
        &self,
        bytes: &[u8],
        inputs: &[Arc<dyn ExecutionPlan>],
        context: &TaskContext,
        converter: &dyn PhysicalProtoConverterExtension,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        let Some(call) = bytes.strip_prefix(MARK) else { return self.0.try_decode(bytes, inputs, context, converter) };
        let call = serde_json::from_slice(call).context("an operator in the plan").map_err(crate::Error::from)?;
        Ok(Arc::new(GroupwiseExec::try_new(call, inputs.to_vec())?))
    }

    fn try_encode(
        &self,
        node: Arc<dyn ExecutionPlan>,
        bytes: &mut Vec<u8>,
        converter: &dyn PhysicalProtoConverterExtension,
    ) -> Result<()> {
        let Some(operator) = node.downcast_ref::<GroupwiseExec>() else {
            return self.0.try_encode(node, bytes, converter);
        };
        bytes.extend_from_slice(MARK);
        Ok(serde_json::to_writer(bytes, operator.call())
            .context("an operator in the plan")
            .map_err(crate::Error::from)?)
    }
}
