//! The MCP server, over whatever carries out the calls.

use std::sync::Arc;

use async_trait::async_trait;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use phonegate_gateway::{Caller, Gateway, MAX_REQUEST_BYTES, Reply, Request, Status};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use tokio_util::sync::CancellationToken;

use crate::catalog::{INSTRUCTIONS, tool_list};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    /// What the client calls itself.
    pub agent: String,
    pub tool: String,
    pub arguments: Map<String, Value>,
}

impl ToolCall {
    /// The refusal, for a call past the size limit.
    pub fn oversize(&self) -> Option<ToolResult> {
        let bytes = serde_json::to_vec(self).map_or(usize::MAX, |json| json.len());
        (bytes > MAX_REQUEST_BYTES)
            .then(|| Reply::new(Status::InvalidArgument, "The request is larger than the limit of 4 MiB.").into())
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Image {
    pub mime_type: String,
    pub base64: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ToolResult {
    pub text: String,
    pub is_error: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub image: Option<Image>,
}

impl From<Reply> for ToolResult {
    fn from(reply: Reply) -> Self {
        let image = reply.image.as_ref().map(|picture| Image {
            mime_type: picture.format.mime_type().into(),
            base64: BASE64_STANDARD.encode(&picture.bytes),
        });
        Self { text: reply.to_string(), is_error: reply.status.is_error(), image }
    }
}

/// Carries out a call on a gateway in this process.
pub async fn run_call(gateway: &Gateway, caller: &Caller, call: ToolCall, cancelled: &CancellationToken) -> ToolResult {
    match Request::parse(&call.tool, call.arguments) {
        Ok(request) => gateway.call(caller, &request, cancelled).await.into(),
        Err(refusal) => refusal.into(),
    }
}

#[async_trait]
pub trait Backend: Send + Sync {
    /// `id` is the request's JSON-RPC id. `cancelled` fires when the client takes the call back.
    async fn call(&self, call: ToolCall, id: String, cancelled: CancellationToken) -> ToolResult;
}

#[derive(Clone)]
pub(crate) struct ToolServer(pub Arc<dyn Backend>);

impl ServerHandler for ToolServer {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("phonegate", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = serde_json::from_value(tool_list().into());
        tools.map(ListToolsResult::with_all_items).map_err(|error| ErrorData::internal_error(error.to_string(), None))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let call = ToolCall {
            agent: context.client_info().map(|client| client.name).unwrap_or_default(),
            tool: request.name.into_owned(),
            arguments: request.arguments.unwrap_or_default(),
        };
        let result = match call.oversize() {
            Some(refusal) => refusal,
            None => self.0.call(call, context.id.to_string(), context.ct).await,
        };
        let image = result.image.map(|image| ContentBlock::image(image.base64, image.mime_type));
        let content = std::iter::once(ContentBlock::text(result.text)).chain(image).collect();
        Ok(if result.is_error { CallToolResult::error(content) } else { CallToolResult::success(content) }.into())
    }
}
