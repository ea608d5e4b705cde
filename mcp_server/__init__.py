"""Publishes the agent tools over MCP."""
